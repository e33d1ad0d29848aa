// Builds a person's identity into the model and the camera.
#include "apps/pose/tracking/person.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "apps/pose/polish.hpp"
#include "backends/simd/backend.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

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

std::vector<double> personal_record(std::span<const double> record, const Identity& identity) {
  std::vector<double> personal(record.begin(), record.end());
  for (std::size_t i = identity.parameters.size(); i-- > 0;) {
    const int parameter = identity.parameters[i];
    if (parameter != kFocal) personal.erase(personal.begin() + kParameters + parameter);
  }
  return personal;
}

Person::Person(const PoseSetup& job, Identity identity, const Plan& plan)
    : job(job),
      identity(std::move(identity)),
      setup(personal_setup(job, this->identity)),
      kernels(plan.device.kind == DeviceKind::reference
                  ? nullptr
                  : backends::simd::available_kernels().front()) {}

FrameFit polish_from(const Person& person, std::span<const double> row,
                     std::span<const double> record) {
  const PoseSetup& setup = person.setup;
  FrameFit fit{.record = std::vector<double>(polished_size(setup.polish))};
  polish_face(person.kernels,
              {&setup.problem.form, &setup.polish, setup.problem.constants.data(), row.data(),
               &record.subspan(kParameters)[kYaw], kPolishEvaluations, fit.record.data()});
  fit.has_twin = setup.polish.reports_twin && std::isfinite(fit.record.back());
  fit.record.resize(record_size(setup.polish.modes));
  fit.status = judge_frame(person.job, row, full_record(fit.record, person.identity));
  return fit;
}

std::vector<double> refit_at(const Person& person, std::span<const double> row,
                             std::span<const double> record, std::span<const double> pose,
                             int evaluations) {
  const Problem& problem = person.setup.problem;
  Polish held = person.setup.polish;
  held.try_twin = held.reports_twin = false;
  for (int i = 0; i < kFocal; ++i) held.bounds[i] = {pose[i], pose[i]};
  // The bounds decide the pose. Of the particle, only the modes and the focal factor count.
  std::vector<double> particle(record.begin() + kParameters, record.end());
  particle.at(kFocal) = 1;

  std::vector<double> refitted(record.size());
  polish_face(person.kernels, {&problem.form, &held, problem.constants.data(), row.data(),
                               particle.data(), evaluations, refitted.data()});
  return refitted;
}

}  // namespace swarmfit::pose::tracking
