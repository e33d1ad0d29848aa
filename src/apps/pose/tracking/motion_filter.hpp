// Takes the noise out of a series of measurements as they arrive. It is an interacting multiple
// model filter (Blom and Bar-Shalom, 1988): Kalman filters that each assume another liveliness,
// from rest to leaps, weighted by how well they have predicted the last readings.
#pragma once

#include <array>
#include <cstddef>

#include "apps/pose/tracking/filter.hpp"

namespace swarmfit::pose::tracking {

class MotionFilter {
 public:
  // Times are in frames of 1/30 s, and must ascend. The result has the variance that is left.
  Reading update(const Reading& reading);

 private:
  static constexpr std::size_t kModels = 7;

  struct Estimate {
    double value = 0;
    double speed = 0;
    double value_variance = 0;
    double covariance = 0;
    double speed_variance = 0;

    // Becomes the mixture in which `other` has that share.
    void blend(const Estimate& other, double share);
  };

  void start(const Reading& reading);

  std::array<Estimate, kModels> estimates_{};
  std::array<double, kModels> weights_{};
  Estimate mixture_;
  double time_ = 0;
  bool has_started_ = false;
};

}  // namespace swarmfit::pose::tracking
