// Makes new scalars of a graph from old ones: by substitution, and by forward differentiation.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::formula {

using NodeMap = std::unordered_map<NodeId, Expr>;

// The roots and all that they depend on, in order. Empty roots are passed over.
std::vector<Expr> nodes_under(std::span<const Expr> roots);

// The roots, with each of the listed nodes replaced.
std::vector<Expr> substituted(std::span<const Expr> roots, NodeMap replacements);

// How fast the roots change while the listed nodes change at the given rates. A root that does not
// change gets an empty Expr.
std::vector<Expr> tangents(std::span<const Expr> roots, NodeMap rates);

// For a sparse sum, in which an empty Expr is 0.
inline Expr sum_of(Expr a, Expr b) {
  if (!a) return b;
  return b ? a + b : a;
}
inline Expr product_of(Expr a, Expr b) { return a && b ? a * b : Expr(); }
inline Expr difference_of(Expr a, Expr b) {
  if (!b) return a;
  return a ? a - b : -b;
}

}  // namespace swarmfit::formula
