// The ways from a point of a front to a new one. They know nothing of the problem but its box.
#pragma once

#include <vector>

#include "methods/draws.hpp"
#include "methods/thrifty/trial.hpp"

namespace swarmfit::pareto {

class Mover {
 public:
  // `free` lists the dimensions that have a range, and is not empty.
  Mover(const Box& box, const std::vector<std::size_t>& free, Draws draws)
      : box_(box), free_(free), draws_(draws) {}

  double share() { return draws_.share(); }
  std::size_t pick(std::size_t count) {
    return static_cast<std::size_t>(draws_.share() * static_cast<double>(count));
  }
  // Each order of magnitude between the two is equally likely.
  double by_magnitude(double least, double most) {
    return least * std::pow(most / least, draws_.share());
  }

  void scatter(Point& x);
  // These two change one coordinate, or a few.
  void redraw(Point& x);
  void nudge(Point& x);
  // Takes some coordinates from another point.
  void borrow(Point& x, const Point& other);
  // These add that share of the way between two points, in all coordinates or in a few.
  void shift(Point& x, const Point& from, const Point& to, double share) const;
  void shift_few(Point& x, const Point& from, const Point& to, double share);

 private:
  double drawn(std::size_t d);
  std::size_t few();
  [[nodiscard]] double shifted(std::size_t d, double x, double way) const;

  const Box& box_;
  const std::vector<std::size_t>& free_;
  Draws draws_;
};

}  // namespace swarmfit::pareto
