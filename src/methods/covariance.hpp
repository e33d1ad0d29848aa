// The covariance matrix C of CMA-ES, with a Cholesky factor A such that C = A A'.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace swarmfit::inline methods {

class Covariance {
 public:
  // With more dimensions C is diagonal (Ros and Hansen, 2008), and takes linear time and memory.
  static constexpr int kMostFullDimensions = 100;

  // The identity.
  explicit Covariance(std::size_t dimensions = 0);

  [[nodiscard]] bool is_full() const { return size_ <= kMostFullDimensions; }
  [[nodiscard]] std::size_t entries() const { return matrix_.size(); }
  // The standard deviation along a coordinate, and the largest of those.
  [[nodiscard]] double deviation(std::size_t j) const { return std::sqrt(matrix_[diagonal(j)]); }
  [[nodiscard]] double largest_deviation() const;

  // y = A z, and z = A^-1 y. The second may work in place.
  void multiply(std::span<const double> z, std::span<double> y) const;
  void solve(std::span<const double> y, std::span<double> z) const;

  // Adds weight * y y' to a sum that has `entries` numbers, so that each thread can have its own.
  void add_outer(double weight, std::span<const double> y, std::span<double> sum) const;
  // C = decay * C + sum.
  void update(double decay, std::span<const double> sum);
  // From a whole symmetric matrix.
  void assign(std::span<const double> matrix);
  // Multiplies the deviation along a coordinate, in A too.
  void stretch(std::size_t j, double factor);
  // Brings A up to date. False once C is too ill-conditioned for float64.
  bool factorize();

  void serialize(auto& archive) { archive(size_, matrix_, factor_); }

 private:
  // Both matrices are packed lower triangles, column after column.
  [[nodiscard]] std::size_t height(std::size_t j) const { return is_full() ? size_ - j : 1; }
  [[nodiscard]] std::size_t diagonal(std::size_t j) const {
    return is_full() ? j * (2 * size_ + 1 - j) / 2 : j;
  }

  std::size_t size_;
  std::vector<double> matrix_;
  std::vector<double> factor_;
};

}  // namespace swarmfit::inline methods
