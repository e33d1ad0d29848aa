// A pose job as a problem for the back ends.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/pose/camera.hpp"
#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "apps/pose/options.hpp"
#include "portable/models/pose_packing.hpp"
#include "portable/models/pose_residuals.hpp"
#include "problem/plan.hpp"
#include "search/resolve.hpp"

namespace swarmfit::pose {

struct PoseSetup {
  PoseOptions options;  // resolved
  Pinhole camera{};     // of the first face, and of all unless they have image sizes of their own
  int landmarks = 0;    // to a face in the file, which may be more than the model has points
  std::vector<int> sources;  // for each model point, its landmark in the file
  Model model;               // in the landmarks' layout, about the pivot, with weights
  Vector3<double> pivot{};   // in the original model
  double model_radius = 0;
  bool is_face = false;
  Problem problem;
  pose::Polish polish{};

  [[nodiscard]] int points() const { return problem.form.terms; }
  [[nodiscard]] bool searches_all() const { return options.search == PoseSearch::all; }
  [[nodiscard]] bool is_sparse() const { return points() < kFewPoints; }
  [[nodiscard]] search::Defaults defaults() const;
  // Empty if the face's image size is needed and unknown, or does not suit the calibration.
  [[nodiscard]] std::optional<Pinhole> camera_of(const Faces& faces, std::size_t face) const;

  // Makes each point of a face take the landmark of the one on the other side.
  void swap_sides();
};

// `sample` is the start of the file. Throws InputError, naming `file` where the landmarks are the
// cause.
PoseSetup set_up_pose(const Model& model, const PoseOptions& options, int landmarks,
                      const std::string& file, const Faces& sample = {});

}  // namespace swarmfit::pose
