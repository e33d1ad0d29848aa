#include "ode/sparse_lu.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "formula/rewriting.hpp"

namespace swarmfit::ode {

using formula::difference_of;
using formula::Expr;
using formula::product_of;

// The pivot that can fill the fewest entries (Markowitz, 1957).
std::size_t SparseLu::sparsest(const std::vector<std::size_t>& rest) const {
  return std::ranges::min(rest, {}, [&](std::size_t k) {
    int in_row = -1;
    int in_column = -1;
    for (const std::size_t other : rest) {
      in_row += factors_[k][other] ? 1 : 0;
      in_column += factors_[other][k] ? 1 : 0;
    }
    return in_row * in_column;
  });
}

SparseLu::SparseLu(Matrix matrix) : factors_(std::move(matrix)) {
  std::vector<std::size_t> rest(factors_.size());
  std::iota(rest.begin(), rest.end(), 0);
  while (!rest.empty()) {
    const std::size_t k = order_.emplace_back(sparsest(rest));
    std::erase(rest, k);
    factors_[k][k] = 1 / factors_[k][k];
    for (const std::size_t i : rest) {
      factors_[i][k] = product_of(factors_[i][k], factors_[k][k]);
      for (const std::size_t j : rest) {
        factors_[i][j] = difference_of(factors_[i][j], product_of(factors_[i][k], factors_[k][j]));
      }
    }
  }
}

std::vector<Expr> SparseLu::solve(std::vector<Expr> right) const {
  const auto eliminate = [&](std::size_t i, std::span<const std::size_t> known) {
    for (const std::size_t j : known)
      right[i] = difference_of(right[i], product_of(factors_[i][j], right[j]));
  };
  for (std::size_t at = 0; at < order_.size(); ++at)
    eliminate(order_[at], std::span(order_).first(at));
  for (std::size_t at = order_.size(); at-- > 0;) {
    const std::size_t i = order_[at];
    eliminate(i, std::span(order_).subspan(at + 1));
    right[i] = right[i] * factors_[i][i];
  }
  return right;
}

}  // namespace swarmfit::ode
