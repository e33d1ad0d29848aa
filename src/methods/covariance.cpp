#include "methods/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "methods/vectors.hpp"

namespace swarmfit::inline methods {

Covariance::Covariance(std::size_t dimensions) : size_(dimensions), matrix_(diagonal(dimensions)) {
  for (std::size_t j = 0; j < size_; ++j) matrix_[diagonal(j)] = 1;
  factor_ = matrix_;
}

double Covariance::largest_deviation() const {
  double variance = 0;
  for (std::size_t j = 0; j < size_; ++j) variance = std::max(variance, matrix_[diagonal(j)]);
  return std::sqrt(variance);
}

void Covariance::multiply(std::span<const double> z, std::span<double> y) const {
  if (!is_full()) {
    std::ranges::transform(z, factor_, y.begin(), std::multiplies());
    return;
  }
  std::ranges::fill(y, 0);
  for (std::size_t j = 0; j < size_; ++j)
    axpy(z[j], &factor_[diagonal(j)], y.subspan(j, height(j)));
}

void Covariance::solve(std::span<const double> y, std::span<double> z) const {
  if (y.data() != z.data()) std::ranges::copy(y, z.begin());
  for (std::size_t j = 0; j < size_; ++j) {
    const double* column = &factor_[diagonal(j)];
    z[j] /= column[0];
    axpy(-z[j], column + 1, z.subspan(j + 1, height(j) - 1));
  }
}

void Covariance::add_outer(double weight, std::span<const double> y, std::span<double> sum) const {
  if (!is_full()) {
    for (std::size_t j = 0; j < size_; ++j) sum[j] += weight * y[j] * y[j];
    return;
  }
  for (std::size_t j = 0; j < size_; ++j)
    axpy(weight * y[j], &y[j], sum.subspan(diagonal(j), height(j)));
}

void Covariance::update(double decay, std::span<const double> sum) {
  for (std::size_t i = 0; i < matrix_.size(); ++i) matrix_[i] = decay * matrix_[i] + sum[i];
}

void Covariance::assign(std::span<const double> matrix) {
  for (std::size_t j = 0; j < size_; ++j) {
    std::copy_n(&matrix[j * size_ + j], height(j), &matrix_[diagonal(j)]);
  }
}

void Covariance::stretch(std::size_t j, double factor) {
  for (std::size_t column = is_full() ? 0 : j; column <= j; ++column) {
    matrix_[diagonal(column) + j - column] *= factor;
    factor_[diagonal(column) + j - column] *= factor;
  }
  for (std::size_t i = 0; i < height(j); ++i) matrix_[diagonal(j) + i] *= factor;
}

bool Covariance::factorize() {
  // A pivot this much smaller than its variance is only rounding error.
  constexpr double kLeastPivot = 1e-15;
  factor_ = matrix_;
  for (std::size_t j = 0; j < size_; ++j) {
    double* column = &factor_[diagonal(j)];
    if (!std::isnormal(column[0]) || column[0] <= kLeastPivot * matrix_[diagonal(j)]) return false;
    const double scale = 1 / std::sqrt(column[0]);
    for (std::size_t i = 0; i < height(j); ++i) column[i] *= scale;
    for (std::size_t i = 1; i < height(j); ++i) {
      axpy(-column[i], column + i, {&factor_[diagonal(j + i)], height(j + i)});
    }
  }
  return true;
}

}  // namespace swarmfit::inline methods
