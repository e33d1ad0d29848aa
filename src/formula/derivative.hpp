// Exact derivatives, as more nodes of the same graph. One backward pass gives all of them.
#pragma once

#include <span>
#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::formula {

// A node, and how much the differentiated sum changes with it.
struct Slope {
  Expr of;
  Expr slope;
};

// Differentiates the sum of `slope * of` over the seeds, and over their elements, by each
// coordinate node that it uses. With `pointwise`, nothing is summed over elements: a vector seed
// then gives a vector of slopes for a scalar coordinate, which is a column of a Jacobian.
//
// At a kink it is the slope on one side, and a step has none.
std::vector<Slope> differentiate(std::span<const Slope> seeds, bool pointwise = false);

}  // namespace swarmfit::formula
