// The augmented Lagrangian (Hestenes, 1969; Powell, 1969; Rockafellar, 1973). It turns constraints
// into a series of descents on the cost plus penalties, whose centres move until the constraints
// hold. Without constraints the series is one descent on the cost.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "methods/portable_bytes.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// Where a local search may go, and the natural size of a step along each coordinate.
struct LocalBox {
  std::vector<Range> ranges;
  std::vector<double> units;

  void serialize(auto& archive) { archive(ranges, units); }
};

class AugmentedLagrangian {
 public:
  AugmentedLagrangian() = default;
  AugmentedLagrangian(const Objective& objective, std::vector<double> x, int evaluations);

  // Takes the end of the last descent, and what that used. Returns the evaluations for the next
  // one, which starts at `x`, or nothing after the last.
  std::optional<int> next_descent(const Objective& objective, const LocalBox& box,
                                  const std::vector<double>& end, int used);
  [[nodiscard]] const std::vector<double>& x() const { return x_; }
  [[nodiscard]] int evaluations_left() const { return left_; }

  // What a descent minimizes. The gradient must follow the merit of the same point.
  double merit(const Objective& objective, std::span<const double> x);
  [[nodiscard]] std::vector<double> gradient(const Objective& objective,
                                             std::span<const double> x) const;

  // After the last descent: the most that x gains by breaking constraints within their tolerance.
  [[nodiscard]] double unfair_gain(const Objective& objective, std::span<const double> x);

  void serialize(auto& archive) {
    archive(stage_, x_, left_, reserve_, updates_, penalty_, last_miss_, values_, scales_,
            multipliers_, final_multipliers_, weights_);
  }

 private:
  // `approach` and `restore` lower the violation alone, whose last digits the cost would hide.
  enum class Stage : std::uint8_t { begin, approach, descend, restore };

  [[nodiscard]] double scaled_value(std::size_t i) const { return values_[i] / scales_[1 + i]; }
  [[nodiscard]] double next_multiplier(const Objective& objective, std::size_t i) const;
  bool update_multipliers(const Objective& objective, const std::vector<double>& end);
  void measure_scales(const Objective& objective, const LocalBox& box);

  Stage stage_ = Stage::begin;
  std::vector<double> x_;
  int left_ = 0;
  int reserve_ = 0;  // for `restore`
  int updates_ = 0;
  double penalty_ = 0;
  double last_miss_ = infinity<double>();
  std::vector<double> values_;
  std::vector<double> scales_;  // the cost's, and then the constraints'
  std::vector<double> multipliers_;
  std::vector<double> final_multipliers_;
  std::vector<double> weights_;
};

}  // namespace swarmfit::minimization
