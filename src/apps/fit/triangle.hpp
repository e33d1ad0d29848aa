// The R of a QR factorization of [J r], by Householder reflections. It takes rows a block at a
// time, so memory does not grow with them, and it keeps twice the digits of the normal equations.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "portable/models/fit_polish.hpp"

namespace swarmfit::fit {

// One more row of [J r], from a constraint. That of an inequality counts only while its r is above
// 0.
struct Wall {
  std::vector<double> row;
  bool is_equality;

  [[nodiscard]] bool is_active() const { return is_equality || row.back() > 0; }
};

class Triangle {
 public:
  // J has so many columns.
  explicit Triangle(int size = 0) : size_(size), entries_(square(size + 1)) {}

  [[nodiscard]] int size() const { return size_; }
  // An entry of [J r]' [J r].
  [[nodiscard]] double product(int i, int j) const;

  // The rows are stored column by column, and are overwritten.
  void absorb(double* rows, std::size_t pitch, std::size_t count);
  void absorb(const Triangle& other);
  // With those of them that are active.
  [[nodiscard]] Triangle with(std::span<const Wall> walls) const;

  // For these columns of J, in this order.
  [[nodiscard]] Triangle of_columns(std::span<const int> columns) const;
  // What is left for the last columns once the others are solved for: the Schur complement.
  [[nodiscard]] Triangle last(int count) const;
  void replace_last(const Triangle& other);

  // A Levenberg-Marquardt step from x, inside the walls and the bounds. A coordinate whose bounds
  // are `discrete` stays. Returns the gain that it promises.
  [[nodiscard]] double step(std::span<const double> x, std::span<const Bounds> bounds,
                            std::span<const Wall> walls, double damping,
                            std::span<double> trial) const;

  // Row after row, a matrix whose product with its own transpose is the inverse of the damped J'J.
  // A discrete coordinate, and one without a slope, has a row of zeros.
  [[nodiscard]] std::vector<double> inverse(std::span<const Bounds> bounds, double damping) const;
  // For unit noise. One that the others can wholly replace is infinite.
  void find_variances(std::span<const Bounds> bounds, std::span<double> variances) const;

 private:
  [[nodiscard]] double at(int i, int j) const { return entries_[i * (size_ + 1) + j]; }
  // `moves` is NaN for a free column, and else the step that it is held to.
  [[nodiscard]] Triangle damped(std::span<const double> diagonal,
                                std::span<const double> moves) const;
  void solve(std::span<double> vector) const;

  int size_;
  std::vector<double> entries_;
};

}  // namespace swarmfit::fit
