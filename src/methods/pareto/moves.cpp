#include "methods/pareto/moves.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::pareto {

// Fronts often lie on a bound, so a draw may fall a little outside, and is clamped.
double Mover::drawn(std::size_t d) {
  constexpr double kMargin = 0.05;
  return box_[d].at(box_[d].is_discrete() ? draws_.share()
                                          : 0.5 + (0.5 + kMargin) * draws_.signed_share());
}

std::size_t Mover::few() {
  constexpr double kChanceOfAnother = 0.3;
  std::size_t count = 1;
  while (count < free_.size() && draws_.share() < kChanceOfAnother) ++count;
  return count;
}

void Mover::scatter(Point& x) {
  for (const std::size_t d : free_) x[d] = drawn(d);
}

void Mover::redraw(Point& x) {
  for (std::size_t left = few(); left > 0; --left) {
    const std::size_t d = free_[pick(free_.size())];
    x[d] = drawn(d);
  }
}

void Mover::nudge(Point& x) {
  constexpr double kChanceOfScaling = 0.2;
  for (std::size_t left = few(); left > 0; --left) {
    const std::size_t d = free_[pick(free_.size())];
    const Dimension& range = box_[d];
    const double length = by_magnitude(1e-3, 0.5);
    const double step = std::copysign(length, draws_.signed_share());
    if (range.kind == Dimension::Kind::name) {
      x[d] = drawn(d);
    } else if (range.is_discrete()) {
      const double cell = range.cell_of(x[d]);
      const double way = std::copysign(std::ceil(std::abs(step) * range.cells()), step);
      const bool is_blocked = cell == (way < 0 ? 0 : range.cells() - 1);
      x[d] = range.middle_of(is_blocked ? cell - way : cell + way);
    } else if (x[d] != 0 && draws_.share() < kChanceOfScaling) {
      // A value may be tiny beside its range.
      x[d] = range.clamp(x[d] * std::exp(4 * step));
    } else {
      const bool is_blocked = x[d] == (step < 0 ? range.lower : range.upper);
      x[d] = range.clamp(x[d] + (is_blocked ? -step : step) * range.width());
    }
  }
}

void Mover::borrow(Point& x, const Point& other) {
  const double chance = draws_.share();
  for (const std::size_t d : free_) {
    if (draws_.share() < chance) x[d] = other[d];
  }
}

double Mover::shifted(std::size_t d, double x, double way) const {
  return box_[d].kind == Dimension::Kind::name ? x : box_[d].snapped(x + way);
}

void Mover::shift(Point& x, const Point& from, const Point& to, double share) const {
  for (const std::size_t d : free_) x[d] = shifted(d, x[d], share * (to[d] - from[d]));
}

void Mover::shift_few(Point& x, const Point& from, const Point& to, double share) {
  for (std::size_t left = few(); left > 0; --left) {
    const std::size_t d = free_[pick(free_.size())];
    x[d] = shifted(d, x[d], share * (to[d] - from[d]));
  }
}

}  // namespace swarmfit::pareto
