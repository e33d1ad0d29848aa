// Writes the LU factorization of a sparse matrix into the graph, so that no loop or zero is left.
// It does not pivot. A step whose pivot vanishes is not finite, and is taken again shorter, where
// the matrix is nearer to the identity.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::ode {

// By rows. An empty Expr is 0.
using Matrix = std::vector<std::vector<formula::Expr>>;

class SparseLu {
 public:
  // No entry of the diagonal may be empty.
  explicit SparseLu(Matrix matrix);

  [[nodiscard]] std::vector<formula::Expr> solve(std::vector<formula::Expr> right) const;

 private:
  [[nodiscard]] std::size_t sparsest(const std::vector<std::size_t>& rest) const;

  Matrix factors_;  // with the reciprocals of the pivots
  std::vector<std::size_t> order_;
};

}  // namespace swarmfit::ode
