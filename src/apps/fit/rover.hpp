// A second origin for hops. Hops from the best fit alone can stay in one wrong basin for thousands
// of searches. The rover starts from a fresh search, hops on while it gains, and then starts anew.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "portable/models/fit_polish.hpp"

namespace swarmfit::fit {

// A view of numbers that lie beside a curve's best record, so that a checkpoint keeps them.
template <class Number>
class Rover {
 public:
  static constexpr int size(int coordinates) { return 2 * (kPoint + coordinates); }

  explicit Rover(std::span<Number> numbers)
      : latest_(numbers.first(numbers.size() / 2)), origin_(numbers.last(numbers.size() / 2)) {}

  // These stay the same throughout a round. The cost is infinite while the rover rests.
  [[nodiscard]] double cost() const { return origin_[kLowest]; }
  [[nodiscard]] std::span<const double> origin() const { return origin_.subspan(kPoint); }

  void start_anew() const { latest_[kLowest] = infinity<double>(); }

  void begin_round(int searches, bool rests) const {
    constexpr int kPatience = 192;  // searches without a gain
    if (rests || searches >= latest_[kLastGain] + kPatience) start_anew();
    std::ranges::copy(latest_, origin_.begin());
  }

  // Takes the record if it is better. Only a gain above `noise` puts off starting anew.
  void offer(std::span<const double> record, int searches, double noise) const {
    if (!(record[kCost] < latest_[kLowest])) return;
    if (record[kCost] < latest_[kLowest] - noise) latest_[kLastGain] = searches;
    latest_[kLowest] = record[kCost];
    std::ranges::copy(record.subspan(kCoordinates, origin().size()), latest_.begin() + kPoint);
  }

 private:
  enum Place : unsigned char { kLowest, kLastGain, kPoint };

  std::span<Number> latest_;
  std::span<Number> origin_;
};

}  // namespace swarmfit::fit
