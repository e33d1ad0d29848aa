// Graphs with gathers and scatters, each with the same mathematics written out as plain loops.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "formula/program.hpp"

namespace swarmfit::test {

struct LoopCase {
  std::string name;
  int dimensions;
  std::function<formula::Expr(formula::Graph&)> build;
  std::function<double(std::span<const double>)> value;

  // Its one output is the value.
  [[nodiscard]] formula::Program program() const;
  // Output 0 is the value, and the gradient follows.
  [[nodiscard]] formula::Program with_gradient() const;
};

// The Lennard-Jones energy. The point holds all x, then all y, then all z.
LoopCase pair_sum(int atoms);
// A least-squares cost, with a random matrix and right-hand side as data.
LoopCase matrix_times_vector(int rows, int columns, unsigned seed);
// A random chain of gathers, slices, arithmetic and reductions of every kind.
LoopCase random_loops(unsigned seed);

// The first two in several sizes, and `random` of the third.
std::vector<LoopCase> loop_cases(unsigned random);

// Between -2 and 2.
std::vector<double> random_numbers(std::size_t count, unsigned seed);

}  // namespace swarmfit::test
