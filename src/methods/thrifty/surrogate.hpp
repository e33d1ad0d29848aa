// A model of a black box near its latest calls, by weighted least squares. It is linear at first,
// and gains squares and then all products as the calls allow (Hansen, "A global surrogate assisted
// CMA-ES", 2019).
#pragma once

#include <optional>
#include <span>

#include "methods/thrifty/matrices.hpp"

namespace swarmfit::inline methods {

class Surrogate {
 public:
  // The most coefficients that a model of so many inputs has.
  static Index most_terms(Index inputs, Index curved);

  // A column of `inputs` is a call, and the same column of `responses` has its results. The best
  // come first. Only the first `curved` inputs have squares and products.
  Surrogate(const MatrixXd& inputs, Index curved, const MatrixXd& responses);

  [[nodiscard]] VectorXd predict(const VectorXd& input) const;
  // The curved inputs at which the first response is lowest, if it has a lowest point.
  [[nodiscard]] std::optional<VectorXd> minimum() const;
  // Roughly the arithmetic operations that the fit took.
  [[nodiscard]] double work() const { return work_; }

 private:
  void write_terms(const Eigen::Ref<const VectorXd>& input, Eigen::Ref<VectorXd> terms) const;

  Index inputs_;
  Index curved_;
  Index terms_;
  MatrixXd coefficients_;  // a column for each response
  double work_;
};

// From -1 to 1: how alike two lists are ordered (Kendall, 1938).
double rank_correlation(std::span<const double> a, std::span<const double> b);

}  // namespace swarmfit::inline methods
