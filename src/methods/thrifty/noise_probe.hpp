// Measures the rounding or the noise of a black box near one point, from a few calls along a line
// (after Moré and Wild, "Estimating computational noise", 2011). Finite differences need that to
// choose their step.
#pragma once

#include <span>
#include <vector>

#include "methods/thrifty/trial.hpp"

namespace swarmfit::inline methods {

struct Noise {
  double of_cost = 0;
  double cost = 0;            // where it was measured
  double of_constraints = 0;  // the most, over a constraint's change across the box
  bool is_flat = false;       // nothing changes within any distance that could give a slope

  // Rounding is mostly relative, so it is taken to shrink with the cost.
  [[nodiscard]] double near(double other_cost) const {
    return std::abs(other_cost) < std::abs(cost) ? of_cost * std::abs(other_cost / cost) : of_cost;
  }
  void serialize(auto& archive) { archive(of_cost, cost, of_constraints, is_flat); }
};

class NoiseProbe {
 public:
  NoiseProbe() = default;
  // The origin must not have failed. The line goes inward, along the continuous dimensions.
  NoiseProbe(const Box& box, Trial origin);

  [[nodiscard]] std::vector<Point> ask() const;
  void tell(std::span<const Trial> trials);
  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] const Noise& noise() const { return noise_; }

  void serialize(auto& archive) {
    archive(origin_, direction_, step_, nearest_, has_changed_, noise_, is_done_);
  }

 private:
  [[nodiscard]] Point at(double distance) const;
  void note(std::size_t response, double noise, double change);

  Trial origin_;
  Point direction_;
  double step_ = 0;  // as a share of the box
  Trial nearest_;    // one step away, while the point at two steps is asked for
  // A response is the cost, or else a constraint.
  std::vector<int> has_changed_;
  Noise noise_;
  bool is_done_ = false;
};

}  // namespace swarmfit::inline methods
