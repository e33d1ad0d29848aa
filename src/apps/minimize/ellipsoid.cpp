#include "apps/minimize/ellipsoid.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::minimization {
namespace {

void add_multiple(double* sum, double factor, const double* term, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) sum[i] += factor * term[i];
}

}  // namespace

Ellipsoid::Ellipsoid(int dimensions) : size_(dimensions), turns_(dimensions <= kMostToTurn) {
  for (std::size_t column = 0; column < size_; ++column) {
    starts_.push_back(covariance_.size());
    covariance_.push_back(1);
    covariance_.insert(covariance_.end(), height(column) - 1, 0);
  }
  factor_ = covariance_;
}

double Ellipsoid::extent() const {
  double variance = 0;
  for (const std::size_t start : starts_) variance = std::max(variance, covariance_[start]);
  return std::sqrt(variance);
}

void Ellipsoid::stretch(std::span<const double> round, std::span<double> shaped) const {
  std::ranges::fill(shaped, 0);
  for (std::size_t j = 0; j < size_; ++j) {
    add_multiple(&shaped[j], round[j], &factor_[starts_[j]], height(j));
  }
}

void Ellipsoid::unstretch(std::span<const double> shaped, std::span<double> round) const {
  std::ranges::copy(shaped, round.begin());
  for (std::size_t j = 0; j < size_; ++j) {
    const double* column = &factor_[starts_[j]];
    round[j] /= column[0];
    add_multiple(round.data() + j + 1, -round[j], column + 1, height(j) - 1);
  }
}

void Ellipsoid::fade(double factor) {
  for (double& entry : covariance_) entry *= factor;
}

void Ellipsoid::lean_toward(std::span<const double> step, double weight) {
  for (std::size_t j = 0; j < size_; ++j) {
    add_multiple(&covariance_[starts_[j]], weight * step[j], &step[j], height(j));
  }
}

bool Ellipsoid::refactor() {
  factor_ = covariance_;
  for (std::size_t j = 0; j < size_; ++j) {
    double* column = &factor_[starts_[j]];
    const bool has_width = column[0] > 1e-15 * covariance_[starts_[j]] && std::isnormal(column[0]);
    if (!has_width) return false;
    const double scale = 1 / std::sqrt(column[0]);
    for (std::size_t i = 0; i < height(j); ++i) column[i] *= scale;
    for (std::size_t i = 1; i < height(j); ++i) {
      add_multiple(&factor_[starts_[j + i]], -column[i], column + i, height(j + i));
    }
  }
  return true;
}

}  // namespace swarmfit::minimization
