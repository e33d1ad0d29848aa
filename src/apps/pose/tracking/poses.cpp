// Measures each frame's uncertainty, smooths the poses over time, and refits the expressions.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "apps/pose/observations.hpp"
#include "apps/pose/tracking/filter.hpp"
#include "apps/pose/tracking/person.hpp"
#include "base/parallel.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr int kRefitEvaluations = 10;
// A pose that raises a frame's cost by this many variances is one that its landmarks rule out.
constexpr double kImplausibleCost = 60;

// What is smoothed: tx / tz, ty / tz, tz and the three angles. An error in depth moves a face along
// the line of sight, which changes tx and ty but not these ratios. So each can be smoothed by
// itself.
constexpr int kChannels = kFocal;
using Channels = std::array<double, kChannels>;

struct Frame {
  Channels value{};
  Channels variance{};  // given the identity; zero where there is nothing to smooth
  Channels variance_left{1, 1, 1, 1, 1, 1};  // the share that smoothing leaves
  Channels inherited{};                      // what the identity's uncertainty adds to an angle's
  double noise = 0;                          // a landmark's variance
  bool smoothed = false;
};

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

Frame measure(const Person& person, std::span<const double> row, const FrameFit& fit) {
  const FrameProblem problem(person.job, row, full_record(fit.record, person.identity),
                             person.identity.parameters);
  const Matrix swept = problem.eliminate_own();
  Frame frame{.noise = problem.variance()};
  for (int angle = kYaw; angle <= kRoll; ++angle) {
    frame.inherited[angle] = inherited_variance(swept, person.identity, angle);
  }
  const double* x = &fit.record[kParameters];
  if (!fit.is_trusted() || x[kTz] <= 0) return frame;

  for (int i = 0; i < kChannels; ++i) {
    frame.value[i] = x[i];
    frame.variance[i] = -swept(i, i);
  }
  for (const int i : {kTx, kTy}) {
    const double slope = frame.value[i] = x[i] / x[kTz];
    frame.variance[i] += 2 * slope * swept(i, kTz) + square(slope) * frame.variance[kTz];
    frame.variance[i] /= square(x[kTz]);
  }
  return frame;
}

void smooth_channel(int channel, std::span<const double> times, std::span<Frame> frames) {
  std::vector<Reading> readings;
  std::vector<Frame*> owners;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!(frames[i].variance[channel] > 0) || !std::isfinite(times[i])) continue;
    double value = frames[i].value[channel];
    if (channel >= kYaw && !readings.empty()) {
      value = readings.back().value + std::remainder(value - readings.back().value, 360);
    }
    readings.push_back({times[i], value, frames[i].variance[channel]});
    owners.push_back(&frames[i]);
  }
  const std::vector<Reading> results = smooth(readings);
  for (std::size_t i = 0; i < results.size(); ++i) {
    owners[i]->value[channel] += results[i].value - readings[i].value;
    owners[i]->variance_left[channel] = results[i].variance / readings[i].variance;
    owners[i]->smoothed = true;
  }
}

Channels pose_of(const Frame& frame, const Polish& polish) {
  Channels x = frame.value;
  x[kTx] *= x[kTz];
  x[kTy] *= x[kTz];
  for (int i = 0; i < kChannels; ++i)
    x[i] = clamp(x[i], polish.bounds[i].lower, polish.bounds[i].upper);
  return x;
}

void settle(const Person& person, std::span<const double> row, const Frame& frame, int evaluations,
            FrameFit& fit) {
  std::vector<double> record = fit.record;
  bool moved = false;
  if (frame.smoothed) {
    std::vector<double> refitted =
        refit_at(person.setup, row, record, pose_of(frame, person.job.polish), evaluations);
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

}  // namespace

void smooth_poses(const Person& person, const Faces& faces, const Plan& plan,
                  std::span<FrameFit> fits) {
  const int threads =
      threads_for(plan.polish_work() * static_cast<double>(fits.size()), plan.threads);
  const auto for_solved = [&](const auto& body) {
    in_parallel(fits.size(), threads, [&](std::size_t first, std::size_t last) {
      std::vector<double> row(person.setup.problem.form.row_size());
      for (std::size_t i = first; i < last && !plan.interrupted(); ++i) {
        if (!is_solved(fits[i].status)) continue;
        const Status packed = pack_face(person.setup, faces, fits[i].row, row);
        body(i, row, packed);
      }
    });
  };

  std::vector<Frame> frames(fits.size());
  for_solved([&](std::size_t i, const auto& row, Status packed) {
    FrameFit& fit = fits[i];
    fit.status =
        std::min(packed, judge_frame(person.job, row, full_record(fit.record, person.identity)));
    frames[i] = measure(person, row, fit);
  });

  std::vector<double> times(fits.size());
  std::ranges::transform(fits, times.begin(), [&](auto& fit) { return faces.frames[fit.row]; });
  for (int channel = 0; channel < kChannels; ++channel) smooth_channel(channel, times, frames);

  const int evaluations = plan.polish ? kRefitEvaluations : 0;
  for_solved([&](std::size_t i, const auto& row, Status /*packed*/) {
    settle(person, row, frames[i], evaluations, fits[i]);
  });
}

}  // namespace swarmfit::pose::tracking
