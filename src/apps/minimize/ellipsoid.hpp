// The shape that a swarm's steps are drawn from: a covariance matrix and its Cholesky factor.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace swarmfit::minimization {

// It starts as the unit sphere.
class Ellipsoid {
 public:
  // With more dimensions than this it cannot turn, and so takes linear time and memory.
  static constexpr int kMostToTurn = 100;

  explicit Ellipsoid(int dimensions);

  [[nodiscard]] bool turns() const { return turns_; }
  // The largest standard deviation along a coordinate.
  [[nodiscard]] double extent() const;

  // Takes a vector from the unit sphere's space to the ellipsoid's, and back.
  void stretch(std::span<const double> round, std::span<double> shaped) const;
  void unstretch(std::span<const double> shaped, std::span<double> round) const;

  // These change the covariance, and take effect with `refactor`.
  void fade(double factor);
  void lean_toward(std::span<const double> step, double weight);
  // False once it is too thin for float64.
  bool refactor();

  void serialize(auto& archive) { archive(covariance_, factor_); }

 private:
  // Both matrices are packed lower triangles, column after column. One that cannot turn has only
  // the first entry of each column.
  [[nodiscard]] std::size_t height(std::size_t column) const { return turns_ ? size_ - column : 1; }

  std::size_t size_;
  bool turns_;
  std::vector<std::size_t> starts_;
  std::vector<double> covariance_;
  std::vector<double> factor_;
};

}  // namespace swarmfit::minimization
