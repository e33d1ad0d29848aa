// Refits and linearizes one frame, with the scalar code of the reference.
#include "apps/pose/tracking/frame.hpp"

#include <algorithm>
#include <cmath>

#include "apps/pose/polish.hpp"
#include "apps/pose/results.hpp"
#include "backends/reference/team.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

using backends::reference::Team;
using Residuals = pose::Residuals<Team>;
using Equations = NormalEquations<Team>;

constexpr int kFrameEvaluations = 6;
// As a share of the face's radius. Without it, a frame that fits exactly would outweigh all others.
constexpr double kLeastNoise = 1e-4;

// Residuals, with the memory that they work in.
struct Workspace {
  Workspace(const PoseSetup& setup, const pose::Polish& polish, std::span<const double> row)
      : errors(setup.problem.form.stride),
        residuals(team, setup.problem.form, polish, setup.problem.constants.data(), row.data(),
                  errors.data()) {}

  Team team;
  std::vector<double> errors;
  Residuals residuals;
};

double noise_at(const PoseSetup& setup, std::span<const double> row, std::span<const double> x) {
  Workspace space(setup, setup.polish, row);
  space.residuals.accept(x.data(), space.residuals.cost(x.data()));
  // A parameter with a unit column has the variance of the noise itself.
  std::vector<double> unit(x.size());
  unit.at(pose::kTx) = 1;
  return std::sqrt(space.residuals.variance_of(pose::kTx, unit.data()));
}

}  // namespace

FrameProblem::FrameProblem(const PoseSetup& setup, std::span<const double> row,
                           std::span<const double> record, std::span<const int> shared)
    : setup_(&setup),
      shared_(shared),
      polish_(setup.polish),
      row_(row.begin(), row.end()),
      x_(record.begin() + pose::kParameters, record.end()),
      lower_(x_.size(), polish_.shape_prior ? -infinity<double>() : -pose::kShapeLimit),
      upper_(x_.size(), polish_.shape_prior ? infinity<double>() : pose::kShapeLimit) {
  row_[pose::kNoise] = std::max(noise_at(setup, row, x_), kLeastNoise * row[pose::kRadius]);
  polish_.estimate_noise = false;
  for (int i = 0; i < pose::kFocal; ++i) {
    lower_[i] = polish_.bounds[i].lower;
    upper_[i] = polish_.bounds[i].upper;
  }
  lower_[pose::kFocal] = upper_[pose::kFocal] = x_[pose::kFocal];
}

double FrameProblem::variance() const { return square(row_[pose::kNoise]); }

double FrameProblem::fit_given(std::span<const double> values) {
  const double old_focal = x_[pose::kFocal];
  for (std::size_t i = 0; i < values.size(); ++i) {
    x_[shared_[i]] = lower_[shared_[i]] = upper_[shared_[i]] = values[i];
  }
  // The face keeps its size in the image.
  x_[pose::kTz] =
      clamp(x_[pose::kTz] * x_[pose::kFocal] / old_focal, lower_[pose::kTz], upper_[pose::kTz]);

  Workspace space(*setup_, polish_, row_);
  const int size = space.residuals.size();
  std::vector<double> scratch(Equations::scratch_size(size));
  Equations equations(size, lower_.data(), upper_.data(), scratch.data());
  int evaluations = kFrameEvaluations;
  return equations.minimize(space.residuals, x_.data(), evaluations) / variance();
}

SweptMatrix FrameProblem::eliminate_own() const {
  Workspace space(*setup_, polish_, row_);
  const int size = space.residuals.size();
  SweptMatrix normal(size + 1);
  space.residuals.linearize(x_.data(), normal.data());
  const double precision = 1 / variance();
  for (int i = 0; i <= size; ++i) {
    for (int j = 0; j <= i; ++j) normal(j, i) = normal(i, j) = precision * normal(i, j);
  }
  for (int i = 0; i < size; ++i) {
    if (std::ranges::binary_search(shared_, i)) continue;
    if (lower_[i] < x_[i] && x_[i] < upper_[i]) {
      normal.sweep(i);
    } else {
      normal.drop(i);
    }
  }
  return normal;
}

std::vector<double> FrameProblem::residuals() const {
  const Form& form = setup_->problem.form;
  const Rotation<double> rotation = rotation_of(x_[pose::kYaw], x_[pose::kPitch], x_[pose::kRoll]);
  const Vector3<double> translation{x_[pose::kTx], x_[pose::kTy], x_[pose::kTz]};
  const double knee = square(pose::kKneeInDeviations) * variance();
  const RobustLoss<double> loss{form.loss, knee, 1 / knee};

  std::vector<double> residuals;
  for (int i = 0; i < form.terms; ++i) {
    const Strided<double> constants{&setup_->problem.constants[i], form.stride};
    const Strided<double> observed{&row_[form.header + i], form.stride};
    const Vector3<double> point = pose::shaped<double>(constants, x_, polish_.modes);
    const auto miss =
        pose::miss(transform(translation, rotation, point), x_[pose::kFocal], observed);
    const double weight = observed[pose::kWeight];
    const double root = std::sqrt(weight * loss.slope(weight * miss.squared()) / variance());
    residuals.push_back(root * miss.u);
    residuals.push_back(root * miss.v);
  }
  return residuals;
}

double FrameProblem::typical_miss() const {
  Workspace space(*setup_, polish_, row_);
  space.residuals.cost(x_.data());
  return std::sqrt(space.residuals.typical_error());
}

Status judge_frame(const PoseSetup& setup, std::span<const double> row,
                   std::vector<double> record) {
  const Status status = judge_fit(setup, row, record);
  if (status != Status::poor_fit) return status;
  FrameProblem alone(setup, row, record, {});
  alone.fit_given({});
  record[pose::kTypicalMiss] = alone.typical_miss();
  return judge_fit(setup, row, record);
}

std::vector<double> refit_at(const PoseSetup& setup, std::span<const double> row,
                             std::span<const double> record, std::span<const double> pose,
                             int evaluations) {
  pose::Polish held = setup.polish;
  held.try_twin = false;
  for (int i = 0; i < pose::kFocal; ++i) held.bounds[i] = {pose[i], pose[i]};
  // The bounds decide the pose. Of the particle, only the modes and the focal factor count.
  std::vector<double> particle(record.begin() + pose::kParameters, record.end());
  particle.at(pose::kFocal) = 1;

  std::vector<double> refitted(record.size());
  make_face_polish(held)->on_cpu(setup.problem, nullptr)(row.data(), particle.data(), evaluations,
                                                         refitted.data());
  return refitted;
}

}  // namespace swarmfit::pose::tracking
