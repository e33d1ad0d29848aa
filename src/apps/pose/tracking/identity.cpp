// The focal length enters as its inverse, to which the effect of perspective is proportional. So
// the equations are nearly linear, and what a frame says at a poor estimate still holds at a better
// one.
#include "apps/pose/tracking/identity.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

#include "apps/pose/observations.hpp"
#include "base/median.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

bool names_identity(const Mode& mode) { return mode.name.starts_with("identity"); }

bool names_expression(const Mode& mode) {
  const std::string_view name = mode.name;
  return name.starts_with("expression") || name == "jaw_open" || name == "smile" ||
         name == "brow_raise";
}

// It is its own inverse.
double coordinate_of(int parameter, double value) {
  return parameter == kFocal ? 1 / value : value;
}
// Of the value by the coordinate.
double slope_of(int parameter, double value) { return parameter == kFocal ? -square(value) : 1; }

// Adds a prior to the line of one value.
void pull(Matrix& system, int i, double weight, double target) {
  system(i, i) += weight;
  system(i, system.cols() - 1) += weight * target;
}

double first_guess(const PoseSetup& setup, std::span<const FrameFit> sample, int parameter) {
  std::vector<double> values;
  for (const FrameFit& fit : sample) {
    if (fit.is_trusted()) values.push_back(fit.record[kParameters + parameter]);
  }
  if (!values.empty()) return median_in_place(values);
  const Range focal = setup.camera.focal;
  return parameter == kFocal ? std::sqrt(focal.lower * focal.upper) : 0;
}

double prior_caution(const PoseSetup& setup) {
  return setup.polish.estimate_noise && !setup.is_sparse() ? kPriorCaution : 1;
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

IdentityEquations::IdentityEquations(const PoseSetup& setup, double memory)
    : setup_(setup),
      memory_(memory),
      shared_(shared_parameters(setup)),
      size_(static_cast<int>(shared_.size())),
      normal_(Matrix::Zero(size_ + 1, size_ + 1)) {}

bool IdentityEquations::has_prior(int i) const {
  return shared_[i] >= kShape && setup_.polish.shape_prior;
}

Range IdentityEquations::range_of(int i) const {
  const Range& focal = setup_.polish.bounds[kFocal];
  return shared_[i] == kFocal ? Range{1 / focal.upper, 1 / focal.lower}
                              : Range{-kShapeLimit, kShapeLimit};
}

void IdentityEquations::add(const FrameProblem& frame, const Matrix& swept) {
  std::vector<double> residuals = frame.residuals();
  products_ *= memory_;
  squares_ *= memory_;
  for (std::size_t i = 0; i < residuals_.size(); ++i) {
    products_ += residuals_[i] * residuals[i];
    squares_ += (square(residuals_[i]) + square(residuals[i])) / 2;
  }
  residuals_ = std::move(residuals);

  frames_ = memory_ * frames_ + 1;
  normal_ *= memory_;
  const std::span<const double> x = frame.parameters();
  for (int i = 0; i < size_; ++i) {
    // Each frame brings a copy of the prior, which should count once.
    const double prior = has_prior(i) ? 1 : 0;
    const int line = shared_[i];
    const double slope = slope_of(line, x[line]);
    normal_(i, size_) -= slope * (swept(swept.rows() - 1, line) - prior * x[line]);
    for (int j = 0; j < size_; ++j) {
      const int column = shared_[j];
      const double entry =
          slope * slope_of(column, x[column]) * swept(line, column) - (i == j ? prior : 0);
      normal_(i, j) += entry;
      normal_(i, size_) += entry * coordinate_of(column, x[column]);
    }
  }
}

// Noise averages out over the frames. The model's own error does not, and counted once for each
// frame it would outweigh the prior. So the frames are weighted down by the correlation of each
// one's residuals with the next one's. At a correlation of 1, they all count as one frame.
Matrix IdentityEquations::with_prior(double scatter) const {
  Matrix system = normal_ / (1 + std::max(frames_ - 1, 0.0) * (1 - scatter));
  for (int i = 0; i < size_; ++i) {
    // The bounds act as a uniform prior, whose variance is a twelfth of the squared width.
    const Range range = range_of(i);
    pull(system, i, has_prior(i) ? prior_caution(setup_) : 12 / square(range.width()),
         (range.lower + range.upper) / 2);
  }
  return system;
}

double IdentityEquations::gain(std::span<const double> values, const Identity& solution,
                               double scatter) const {
  const Matrix system = with_prior(scatter);
  const auto step = [&](int i) {
    return coordinate_of(shared_[i], solution.values[i]) - coordinate_of(shared_[i], values[i]);
  };
  double gain = 0;
  for (int i = 0; i < size_; ++i) {
    for (int j = 0; j < size_; ++j) gain += step(i) * system(i, j) * step(j);
  }
  return gain;
}

// A value that would pass its bound is pinned to it.
Matrix IdentityEquations::swept_system(double scatter) const {
  constexpr double kPinning = 1e12;
  Matrix system = with_prior(scatter);
  const auto swept = [&] {
    Matrix copy = system;
    for (int i = 0; i < size_; ++i) sweep(copy, i);
    return copy;
  };
  Matrix solved = swept();
  for (int i = 0; i < size_; ++i) {
    const double allowed = clamp(solved(i, size_), range_of(i).lower, range_of(i).upper);
    if (has_prior(i) || allowed == solved(i, size_)) continue;
    pull(system, i, kPinning * system(i, i), allowed);
    solved = swept();
  }
  return solved;
}

Identity IdentityEquations::solve(double scatter) const {
  const Matrix swept = swept_system(scatter);
  Identity identity{shared_, {}, {}};
  for (int i = 0; i < size_; ++i) {
    const Range range = range_of(i);
    const double best =
        has_prior(i) ? swept(i, size_) : clamp(swept(i, size_), range.lower, range.upper);
    identity.values.push_back(coordinate_of(shared_[i], best));
  }
  // With the error that a cautious prior adds, as in pose::Residuals::variance_of.
  const double excess = prior_caution(setup_) * (prior_caution(setup_) - 1);
  const auto slope = [&](int i) { return slope_of(shared_[i], identity.values[i]); };
  for (int i = 0; i < size_; ++i) {
    for (int j = 0; j < size_; ++j) {
      double pulled = 0;
      for (int k = 0; k < size_; ++k) pulled += has_prior(k) ? swept(i, k) * swept(k, j) : 0;
      identity.covariance.push_back(slope(i) * slope(j) * (excess * pulled - swept(i, j)));
    }
  }
  return identity;
}

// Gauss-Newton. What repeats is measured once the frames have had
// their full weight, since the error of a timid identity would repeat too.
Identity estimate_identity(const PoseSetup& setup, const Faces& faces,
                           std::span<const FrameFit> sample) {
  const std::vector<int> shared = shared_parameters(setup);
  if (shared.empty()) return {};
  std::vector<double> row(setup.problem.form.row_size());
  std::vector<FrameProblem> frames;
  for (const FrameFit& fit : sample) {
    if (!fit.is_trusted()) continue;
    pack_as_fitted(setup, faces, fit.row, fit.record, row);
    frames.emplace_back(setup, row, fit.record, shared);
  }

  std::vector<double> values(shared.size());
  std::ranges::transform(shared, values.begin(),
                         [&](int parameter) { return first_guess(setup, sample, parameter); });
  std::unique_ptr<IdentityEquations> equations;
  const auto linearize = [&] {
    equations = std::make_unique<IdentityEquations>(setup);
    for (FrameProblem& frame : frames) {
      frame.fit_given(values);
      equations->add(frame, frame.eliminate_own());
    }
  };
  const auto descend = [&](double scatter) {
    constexpr int kMostSteps = 8;
    constexpr double kNegligibleGain = 0.05;
    Identity identity = equations->solve(scatter);
    for (int step = 0;
         step < kMostSteps && equations->gain(values, identity, scatter) > kNegligibleGain;
         ++step) {
      values = identity.values;
      linearize();
      identity = equations->solve(scatter);
    }
    identity.values = values;
    return identity;
  };
  linearize();
  descend(1);
  return descend(equations->scatter());
}

}  // namespace swarmfit::pose::tracking
