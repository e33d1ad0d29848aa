// Builds a person's identity into the model and the camera.
#include "apps/pose/tracking/person.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "apps/pose/polish.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

bool names_identity(const Mode& mode) { return mode.name.starts_with("identity"); }

bool names_expression(const Mode& mode) {
  const std::string_view name = mode.name;
  return name.starts_with("expression") || name == "jaw_open" || name == "smile" ||
         name == "brow_raise";
}

void fix_focal(double focal, PoseSetup& setup) {
  setup.camera.focal = {focal, focal};
  setup.options.camera.focal_px = setup.camera.focal;
  setup.polish.fit_focal = false;
  setup.polish.bounds[kFocal] = {focal, focal};
  if (setup.searches_all()) setup.problem.axes[kFocal] = {{1, 1}};  // times the scale
}

void fix_mode(int mode, double value, PoseSetup& setup) {
  Model& model = setup.model;
  for (std::size_t point = 0; point < model.points.size(); ++point) {
    for (int axis = 0; axis < 3; ++axis) {
      model.points[point][axis] += value * model.modes[mode].displacement[point][axis];
    }
  }
  model.modes.erase(model.modes.begin() + mode);
  setup.options.shape = --setup.polish.modes;

  Problem& problem = setup.problem;
  const int size = 3 * problem.form.stride;
  const auto displacement = problem.constants.begin() + size * (1 + mode);
  for (int i = 0; i < size; ++i) problem.constants[i] += value * displacement[i];
  problem.constants.erase(displacement, displacement + size);
  if (setup.searches_all()) {
    --problem.form.modes;
    --problem.form.dimensions;
    problem.form.constants -= 3;
    problem.axes.pop_back();
  }
}

}  // namespace

std::vector<int> shared_parameters(const PoseSetup& setup) {
  std::vector<int> parameters;
  if (setup.polish.fit_focal) parameters.push_back(kFocal);
  const std::vector<Mode>& modes = setup.model.modes;
  const bool marks_identity = std::ranges::any_of(modes, names_identity);
  for (int mode = 0; mode < setup.polish.modes; ++mode) {
    if (marks_identity ? names_identity(modes[mode]) : !names_expression(modes[mode])) {
      parameters.push_back(kShape + mode);
    }
  }
  return parameters;
}

PoseSetup personal_setup(const PoseSetup& setup, const Identity& identity) {
  PoseSetup personal = setup;
  // From the last, so that the modes before it keep their places.
  for (std::size_t i = identity.parameters.size(); i-- > 0;) {
    if (identity.parameters[i] == kFocal) {
      fix_focal(identity.values[i], personal);
    } else {
      fix_mode(identity.parameters[i] - kShape, identity.values[i], personal);
    }
  }
  personal.problem.polish = make_face_polish(personal.polish);
  return personal;
}

std::vector<double> full_record(std::span<const double> record, const Identity& identity) {
  std::vector<double> full(record.begin(), record.end());
  for (std::size_t i = 0; i < identity.parameters.size(); ++i) {
    if (identity.parameters[i] == kFocal) continue;
    full.insert(full.begin() + kParameters + identity.parameters[i], identity.values[i]);
  }
  return full;
}

}  // namespace swarmfit::pose::tracking
