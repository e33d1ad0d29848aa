// A frame's pose as six numbers that can each be smoothed by itself, and the way back to a record.
#pragma once

#include <array>
#include <span>

#include "apps/pose/tracking/person.hpp"

namespace swarmfit::pose::tracking {

// They are tx / tz, ty / tz, tz and the three angles. An error in depth moves a face along the line
// of sight, which changes tx and ty but not these ratios.
inline constexpr int kChannels = kFocal;
using Channels = std::array<double, kChannels>;

struct Frame {
  Channels value{};
  Channels variance{};  // given the identity; zero where there is nothing to smooth
  Channels variance_left{1, 1, 1, 1, 1, 1};  // the share that smoothing leaves
  Channels inherited{};                      // what the identity's uncertainty adds to an angle's
  double noise = 0;                          // a landmark's variance
  bool smoothed = false;
};

Channels channels_of(const FrameFit& fit);

// `swept` is the problem's `eliminate_own`.
Frame measure(const Identity& identity, const FrameProblem& problem, const Matrix& swept,
              const FrameFit& fit);

// Moves the fit to the smoothed pose, unless its landmarks rule that out. It comes with a record of
// the person's setup, and leaves with one of the job's.
void settle(const Person& person, std::span<const double> row, const Frame& frame, int evaluations,
            FrameFit& fit);

}  // namespace swarmfit::pose::tracking
