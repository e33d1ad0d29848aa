#include "apps/pose/tracking/channels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

// A pose that raises a frame's cost by this many variances is one that its landmarks rule out.
constexpr double kImplausibleCost = 60;

double inherited_variance(const Matrix& swept, const Identity& identity, int parameter) {
  double variance = 0;
  auto covariance = identity.covariance.begin();
  for (const int i : identity.parameters) {
    for (const int j : identity.parameters) {
      variance += swept(parameter, i) * *covariance++ * swept(parameter, j);
    }
  }
  return std::max(variance, 0.0);
}

Channels pose_of(const Frame& frame, const Polish& polish) {
  Channels x = frame.value;
  x[kTx] *= x[kTz];
  x[kTy] *= x[kTz];
  for (int i = 0; i < kChannels; ++i)
    x[i] = clamp(x[i], polish.bounds[i].lower, polish.bounds[i].upper);
  return x;
}

}  // namespace

Channels channels_of(const FrameFit& fit) {
  const double* x = &fit.record[kParameters];
  return {x[kTx] / x[kTz], x[kTy] / x[kTz], x[kTz], x[kYaw], x[kPitch], x[kRoll]};
}

Frame measure(const Identity& identity, const FrameProblem& problem, const Matrix& swept,
              const FrameFit& fit) {
  Frame frame{.noise = problem.variance()};
  for (int angle = kYaw; angle <= kRoll; ++angle) {
    frame.inherited[angle] = inherited_variance(swept, identity, angle);
  }
  const double* x = &fit.record[kParameters];
  if (!fit.is_trusted() || x[kTz] <= 0) return frame;

  frame.value = channels_of(fit);
  for (int i = 0; i < kChannels; ++i) frame.variance[i] = -swept(i, i);
  for (const int i : {kTx, kTy}) {
    const double slope = frame.value[i];
    frame.variance[i] += 2 * slope * swept(i, kTz) + square(slope) * frame.variance[kTz];
    frame.variance[i] /= square(x[kTz]);
  }
  return frame;
}

void settle(const Person& person, std::span<const double> row, const Frame& frame, int evaluations,
            FrameFit& fit) {
  std::vector<double> record = fit.record;
  bool moved = false;
  if (frame.smoothed) {
    std::vector<double> refitted =
        refit_at(person, row, record, pose_of(frame, person.job.polish), evaluations);
    moved = refitted[kCost] - record[kCost] < kImplausibleCost * frame.noise;
    if (moved) record = std::move(refitted);
  }
  for (int angle = 0; angle < 3; ++angle) {
    const int channel = kYaw + angle;
    const double own = square(fit.record[kDeviations + angle]);
    const double variance =
        own * (moved ? frame.variance_left[channel] : 1) + frame.inherited[channel];
    record[kDeviations + angle] = std::min(std::sqrt(variance), 180.0);
  }
  fit.record = full_record(record, person.identity);
  fit.status = std::min(fit.status, judge_frame(person.job, row, fit.record));
}

}  // namespace swarmfit::pose::tracking
