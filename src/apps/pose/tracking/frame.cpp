// Refits and linearizes one frame, with the scalar code of the reference.
#include "apps/pose/tracking/frame.hpp"

#include <algorithm>
#include <cmath>

#include "apps/pose/host_residuals.hpp"
#include "apps/pose/results.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

using Equations = NormalEquations<HostResiduals::Team>;

constexpr int kFrameEvaluations = 6;
// As a share of the face's radius. Without it, a frame that fits exactly would outweigh all others.
constexpr double kLeastNoise = 1e-4;

double noise_at(const PoseSetup& setup, std::span<const double> row, std::span<const double> x) {
  HostResiduals space(setup, setup.polish, row);
  space.residuals.accept(x.data(), space.residuals.cost(x.data()));
  // A parameter with a unit column has the variance of the noise itself.
  std::vector<double> unit(x.size());
  unit.at(kTx) = 1;
  return std::sqrt(space.residuals.variance_of(kTx, unit.data()));
}

}  // namespace

FrameProblem::FrameProblem(const PoseSetup& setup, std::span<const double> row,
                           std::span<const double> record, std::span<const int> shared)
    : setup_(&setup),
      shared_(shared),
      polish_(setup.polish),
      row_(row.begin(), row.end()),
      x_(record.begin() + kParameters, record.end()),
      lower_(x_.size(), polish_.shape_prior ? -infinity<double>() : -kShapeLimit),
      upper_(x_.size(), polish_.shape_prior ? infinity<double>() : kShapeLimit) {
  row_[kNoise] = std::max(noise_at(setup, row, x_), kLeastNoise * row[kRadius]);
  polish_.estimate_noise = false;
  for (int i = 0; i < kFocal; ++i) {
    lower_[i] = polish_.bounds[i].lower;
    upper_[i] = polish_.bounds[i].upper;
  }
  lower_[kFocal] = upper_[kFocal] = x_[kFocal];
}

double FrameProblem::variance() const { return square(row_[kNoise]); }

void FrameProblem::fit_given(std::span<const double> values) {
  const double old_focal = x_[kFocal];
  for (std::size_t i = 0; i < values.size(); ++i) {
    x_[shared_[i]] = lower_[shared_[i]] = upper_[shared_[i]] = values[i];
  }
  // The face keeps its size in the image.
  x_[kTz] = clamp(x_[kTz] * x_[kFocal] / old_focal, lower_[kTz], upper_[kTz]);

  HostResiduals space(*setup_, polish_, row_);
  const int size = space.residuals.size();
  std::vector<double> scratch(Equations::scratch_size(size));
  Equations equations(size, lower_.data(), upper_.data(), scratch.data());
  int evaluations = kFrameEvaluations;
  equations.minimize(space.residuals, x_.data(), evaluations);
}

Matrix FrameProblem::eliminate_own() const {
  HostResiduals space(*setup_, polish_, row_);
  const int size = space.residuals.size();
  Matrix normal = Matrix::Zero(size + 1, size + 1);
  space.residuals.cost(x_.data());
  space.residuals.linearize(x_.data(), normal.data());
  normal = (1 / variance()) * Matrix(normal.selfadjointView<Eigen::Lower>());
  for (int i = 0; i < size; ++i) {
    if (std::ranges::binary_search(shared_, i)) continue;
    if (lower_[i] < x_[i] && x_[i] < upper_[i]) {
      sweep(normal, i);
    } else {
      drop(normal, i);
    }
  }
  return normal;
}

std::vector<double> FrameProblem::residuals() const {
  const Form& form = setup_->problem.form;
  const Rotation<double> rotation = rotation_of(x_[kYaw], x_[kPitch], x_[kRoll]);
  const Vector3<double> translation{x_[kTx], x_[kTy], x_[kTz]};
  const double knee = square(kKneeInDeviations) * variance();
  const RobustLoss<double> loss{form.loss, knee, 1 / knee};

  std::vector<double> residuals;
  for (int i = 0; i < form.terms; ++i) {
    const Strided<double> constants{&setup_->problem.constants[i], form.stride};
    const Strided<double> observed{&row_[form.header + i], form.stride};
    const Vector3<double> point = shaped<double>(constants, x_, polish_.modes);
    const auto miss = pose::miss(transform(translation, rotation, point), x_[kFocal], observed);
    const double weight = observed[kWeight];
    const double root = std::sqrt(weight * loss.slope(weight * miss.squared()) / variance());
    residuals.push_back(root * miss.u);
    residuals.push_back(root * miss.v);
  }
  return residuals;
}

double FrameProblem::typical_miss() const {
  HostResiduals space(*setup_, polish_, row_);
  space.residuals.cost(x_.data());
  return space.residuals.typical_miss();
}

Status judge_frame(const PoseSetup& setup, std::span<const double> row,
                   std::vector<double> record) {
  const Status status = judge_fit(setup, row, record);
  if (status != Status::poor_fit) return status;
  FrameProblem alone(setup, row, record, {});
  alone.fit_given({});
  record[kTypicalMiss] = alone.typical_miss();
  return judge_fit(setup, row, record);
}

}  // namespace swarmfit::pose::tracking
