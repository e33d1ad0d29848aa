// A random formula, with its meaning written a second time in plain C++.
#pragma once

#include <functional>
#include <random>
#include <span>
#include <string>

#include "formula/problem.hpp"

namespace swarmfit::test {

// Of two numbers a and b and a vector x, in that order, each from -2 to 2. It is finite there.
class RandomFormula {
 public:
  explicit RandomFormula(unsigned seed);

  [[nodiscard]] formula::FormulaProblem problem() const;
  [[nodiscard]] double value(std::span<const double> point) const { return whole_.value(point, 0); }

 private:
  struct Part {
    std::string text;
    std::function<double(std::span<const double> point, int element)> value;
  };

  int below(int count) { return static_cast<int>(random_() % count); }
  // A vector of that length, or with 0 a number.
  Part part(int depth, int length);
  Part leaf(int length);
  Part reduced(int depth);

  std::mt19937 random_;
  int size_;
  Part whole_;
};

}  // namespace swarmfit::test
