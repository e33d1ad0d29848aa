// A pose job as a problem for the engine.
#pragma once

#include <string>
#include <vector>

#include "swarmfit/core/plan.hpp"
#include "swarmfit/math/geometry.hpp"
#include "swarmfit/pose/camera.hpp"
#include "swarmfit/pose/model.hpp"
#include "swarmfit/pose/options.hpp"
#include "swarmfit/solve/resolve.hpp"

namespace swarmfit {

struct PoseSetup {
  PoseOptions options;  // resolved
  Pinhole camera{};
  Model model;              // in the landmarks' layout, about the pivot, with weights
  Vector3<double> pivot{};  // in the original model
  double model_radius = 0;
  bool is_face = false;
  Problem problem;
  pose::Polish polish{};

  [[nodiscard]] int points() const { return problem.form.terms; }
  [[nodiscard]] bool searches_all() const { return options.search == PoseSearch::all; }
  // With few landmarks, several poses explain them almost equally well.
  [[nodiscard]] bool is_sparse() const { return points() < kFewPoints; }
  [[nodiscard]] Defaults defaults() const;

  static constexpr int kFewPoints = 16;
};

// Throws InputError, naming `file` where the landmarks are the cause.
PoseSetup set_up_pose(const Model& model, const PoseOptions& options, int points,
                      const std::string& file);

}  // namespace swarmfit
