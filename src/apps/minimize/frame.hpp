// The coordinates that a method moves in, and the map from them to an objective's points.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "portable/numeric/range.hpp"

namespace swarmfit::minimization {

// Whether a range is so wide that an even scatter would never try its small values.
bool spans_magnitudes(const Axis& axis);

// Fixed axes are left out. With `by_magnitude`, an axis that spans magnitudes is stretched to give
// each of them the same room, on both sides of zero.
class Frame {
 public:
  Frame(std::span<const Axis> axes, bool by_magnitude);

  [[nodiscard]] const std::vector<Range>& box() const { return box_; }
  // If so, a place in the frame is its own point.
  [[nodiscard]] bool is_identity() const { return is_identity_; }

  [[nodiscard]] std::vector<double> place_of(std::span<const double> x) const;
  // The places follow each other, and so do the points.
  void write_points(std::span<const double> places, std::vector<double>& points) const;

 private:
  struct Map {
    std::size_t axis;
    double unit;  // x = unit * sinh(place), or x = place if it is 0
  };

  std::span<const Axis> axes_;
  std::vector<Range> box_;
  std::vector<Map> maps_;
  bool is_identity_ = true;
};

}  // namespace swarmfit::minimization
