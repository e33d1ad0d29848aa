// The coordinates that a swarm on the host moves in.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/minimize/landscape.hpp"

namespace swarmfit::minimization {

// Whether a range is wide enough that its small values are lost in an even scatter.
bool spans_magnitudes(const Axis& axis);

// Fixed axes are left out. With `by_magnitude`, one that spans magnitudes is stretched to give each
// of them the same room, on both sides of zero.
class Frame {
 public:
  Frame(std::span<const Axis> axes, bool by_magnitude);

  [[nodiscard]] int dimensions() const { return static_cast<int>(sides_.size()); }
  [[nodiscard]] double lower(int d) const { return sides_[d].lower; }
  [[nodiscard]] double range(int d) const { return sides_[d].upper - sides_[d].lower; }
  // Mirrors a coordinate at the walls until it is inside.
  [[nodiscard]] double reflect(int d, double place) const;

  // From a landscape's point to a place in the frame, and back.
  [[nodiscard]] std::vector<double> place_of(std::span<const double> x) const;
  void write_point(std::span<const double> place, std::span<double> x) const;
  // If so, a place is its point.
  [[nodiscard]] bool is_identity() const { return is_identity_; }

 private:
  struct Side {
    std::size_t axis;
    double lower;
    double upper;
    double unit;  // x = unit * sinh(place), or x = place if it is 0
  };

  std::span<const Axis> axes_;
  std::vector<Side> sides_;
  bool is_identity_ = true;
};

}  // namespace swarmfit::minimization
