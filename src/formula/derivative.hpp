// Reverse-mode automatic differentiation. One backward pass adds all the derivatives to the same
// graph.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "formula/program.hpp"

namespace swarmfit::formula {

// A node and its adjoint: the derivative of the differentiated sum with respect to it.
struct Slope {
  Expr of;
  Expr slope;
};

// Differentiates the sum of `slope * of`, over all seeds and their elements, by each coordinate
// that it uses. With `pointwise`, elements are not summed: a vector seed then gives a column of the
// Jacobian for each scalar coordinate. An operation that spans a curve counts as a coordinate.
//
// A kink gets the derivative of one side, and a step gets 0.
std::vector<Slope> differentiate(std::span<const Slope> seeds, bool pointwise = false);

// For a fit: the derivative of each element of x, times its weight, by each coordinate that it
// uses.
std::map<int, Expr> jacobian(Expr x, Expr weight);

// Appends the outputs that add the derivative by coordinate d to `out[offset + d]`.
void append_gradient(std::span<const Slope> slopes, int offset, std::vector<Output>& outputs);

}  // namespace swarmfit::formula
