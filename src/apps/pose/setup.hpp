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
  std::vector<int> sources;    // for each model point, its landmark in the file
  Model model;                 // in the landmarks' layout, about the pivot, with weights
  Vector3<double> pivot{};     // in the original model
  Vector3<double> centroid{};  // from the pivot
  double model_radius = 0;
  bool is_face = false;
  bool has_front = false;   // it is a face, and at no rotation it looks at the camera
  bool is_misread = false;  // the landmarks are dlib's five, and the job does not say so
  Problem problem;
  pose::Polish polish{};

  [[nodiscard]] int points() const { return problem.form.terms; }
  [[nodiscard]] bool searches_all() const { return options.search == PoseSearch::all; }
  [[nodiscard]] bool is_sparse() const { return points() < kFewPoints; }
  [[nodiscard]] search::Defaults defaults() const;
  // Empty if the face's image size is needed and unknown, or does not suit the calibration.
  [[nodiscard]] std::optional<Pinhole> camera_of(const Faces& faces, std::size_t face) const;

  // Sources with which each point of a face takes the landmark of the one on the other side.
  [[nodiscard]] std::vector<int> swapped_sources() const;
};

// Adds what the source's format says of its landmarks.
void follow_format(const LandmarkSource& source, PoseOptions& options);

// `sample` is the start of the file. Throws InputError, naming `file` where the landmarks are the
// cause.
PoseSetup set_up_pose(const Model& model, const PoseOptions& options, int landmarks,
                      const std::string& file, const Faces& sample = {});

}  // namespace swarmfit::pose
