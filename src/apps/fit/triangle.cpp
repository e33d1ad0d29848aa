#include "apps/fit/triangle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace swarmfit::fit {
namespace {

double dot(const double* a, const double* b, std::size_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// What a step runs into first: a bound of a coordinate, or an inactive wall.
struct Obstacle {
  double share = 1;  // of the step
  int coordinate = -1;
  int wall = -1;
};

Obstacle first_obstacle(std::span<const double> x, std::span<const double> step,
                        std::span<const double> moves, std::span<const Bounds> bounds,
                        std::span<const Wall> walls, const std::vector<bool>& is_met) {
  Obstacle first;
  for (int i = 0; i < std::ssize(x); ++i) {
    const double reached = bounds[i].clamp(x[i] + step[i]);
    if (!std::isnan(moves[i]) || reached == x[i] + step[i]) continue;
    if (const double share = (reached - x[i]) / step[i]; share < first.share) first = {share, i};
  }
  for (int j = 0; j < std::ssize(walls); ++j) {
    const double rise = dot(walls[j].row.data(), step.data(), step.size());
    if (is_met[j] || !(rise > 0)) continue;
    if (const double share = -walls[j].row.back() / rise; share < first.share)
      first = {share, -1, j};
  }
  return first;
}

}  // namespace

double Triangle::product(int i, int j) const {
  double sum = 0;
  for (int k = 0; k <= std::min(i, j); ++k) sum += at(k, i) * at(k, j);
  return sum;
}

void Triangle::absorb(double* rows, std::size_t pitch, std::size_t count) {
  const int columns = size_ + 1;
  for (int j = 0; j < columns; ++j) {
    const double* below = rows + j * pitch;
    const double rest = dot(below, below, count);
    if (rest == 0) continue;
    double* top = &entries_[j * columns];
    const double diagonal = -std::copysign(std::sqrt(square(top[j]) + rest), top[j]);
    const double head = top[j] - diagonal;
    top[j] = diagonal;
    for (int k = j + 1; k < columns; ++k) {
      double* other = rows + k * pitch;
      const double share = (head * top[k] + dot(below, other, count)) / diagonal / head;
      top[k] += share * head;
      for (std::size_t i = 0; i < count; ++i) other[i] += share * below[i];
    }
  }
}

void Triangle::absorb(const Triangle& other) {
  const int columns = size_ + 1;
  std::vector<double> rows(square(columns));
  for (int j = 0; j < columns; ++j) {
    for (int i = 0; i <= j; ++i) rows[j * columns + i] = other.at(i, j);
  }
  absorb(rows.data(), columns, columns);
}

Triangle Triangle::with(std::span<const Wall> walls) const {
  Triangle result = *this;
  for (const Wall& wall : walls) {
    if (wall.is_active()) result.absorb(std::vector(wall.row).data(), 1, 1);
  }
  return result;
}

Triangle Triangle::of_columns(std::span<const int> columns) const {
  Triangle result(static_cast<int>(columns.size()));
  const int height = size_ + 1;
  std::vector<double> rows((columns.size() + 1) * height);
  for (int j = 0; j <= result.size_; ++j) {
    const int own = j < result.size_ ? columns[j] : size_;
    for (int i = 0; i <= own; ++i) rows[j * height + i] = at(i, own);
  }
  result.absorb(rows.data(), height, height);
  return result;
}

Triangle Triangle::last(int count) const {
  Triangle result(count);
  const int first = size_ - count;
  for (int i = 0; i <= count; ++i) {
    for (int j = i; j <= count; ++j)
      result.entries_[i * (count + 1) + j] = at(first + i, first + j);
  }
  return result;
}

void Triangle::replace_last(const Triangle& other) {
  const int first = size_ - other.size_;
  for (int i = 0; i <= other.size_; ++i) {
    for (int j = i; j <= other.size_; ++j) {
      entries_[(first + i) * (size_ + 1) + first + j] = other.at(i, j);
    }
  }
}

// The problem without the held columns, and with a row that damps each of the rest.
Triangle Triangle::damped(std::span<const double> diagonal, std::span<const double> moves) const {
  const int columns = size_ + 1;
  Triangle result(size_);
  std::vector<double> rows(square(columns));
  for (int j = 0; j < columns; ++j) {
    const bool is_held = j < size_ && !std::isnan(moves[j]);
    const bool stays = is_held && moves[j] == 0;
    for (int i = 0; i <= j && !stays; ++i) {
      rows[(is_held ? size_ : j) * columns + i] += at(i, j) * (is_held ? moves[j] : 1);
    }
    if (j < size_) result.entries_[j * (columns + 1)] = is_held ? 1 : std::sqrt(diagonal[j]);
  }
  result.absorb(rows.data(), columns, columns);
  return result;
}

void Triangle::solve(std::span<double> vector) const {
  for (int i = size_ - 1; i >= 0; --i) {
    const double* row = &entries_[i * (size_ + 1)];
    vector[i] = (vector[i] - dot(row + i + 1, vector.data() + i + 1, size_ - i - 1)) / row[i];
  }
}

// Clamping a step would break the walls that it follows. So each obstacle joins the problem, which
// is then solved again.
double Triangle::step(std::span<const double> x, std::span<const Bounds> bounds,
                      std::span<const Wall> walls, double damping, std::span<double> trial) const {
  Triangle whole = with(walls);
  std::vector<double> diagonal(size_);
  std::vector<double> moves(size_);
  for (int i = 0; i < size_; ++i) {
    const double curvature = whole.product(i, i);
    const bool is_held =
        bounds[i].discrete || curvature == 0 ||
        presses_on_bound(whole.product(i, size_), x[i], bounds[i].lower, bounds[i].upper);
    moves[i] = is_held ? 0 : not_a_number();
    // A stiff wall must not slow the steps along it.
    constexpr double kLeastShareOfWalls = 1e-12;
    diagonal[i] = damping * std::max(product(i, i), kLeastShareOfWalls * curvature);
  }
  std::vector<bool> is_met(walls.size());
  for (std::size_t j = 0; j < walls.size(); ++j) is_met[j] = walls[j].is_active();
  double gain = -1;
  for (;;) {
    const Triangle factor = whole.damped(diagonal, moves);
    for (int i = 0; i < size_; ++i) trial[i] = -factor.at(i, size_);
    if (gain < 0) gain = dot(trial.data(), trial.data(), size_);
    factor.solve(trial);
    for (int i = 0; i < size_; ++i) trial[i] = std::isnan(moves[i]) ? trial[i] : moves[i];
    const auto [share, i, wall] = first_obstacle(x, trial, moves, bounds, walls, is_met);
    if (i < 0 && wall < 0) break;
    if (i >= 0) {
      moves[i] = bounds[i].clamp(x[i] + trial[i]) - x[i];
      continue;
    }
    is_met[wall] = true;
    whole.absorb(std::vector(walls[wall].row).data(), 1, 1);
  }
  for (int i = 0; i < size_; ++i) {
    // Twice the way to a bound reaches it whatever the rounding.
    trial[i] =
        clamp(x[i] + trial[i] * (std::isnan(moves[i]) ? 1 : 2), bounds[i].lower, bounds[i].upper);
  }
  return gain;
}

std::vector<double> Triangle::inverse(std::span<const Bounds> bounds, double damping) const {
  std::vector<double> diagonal(size_);
  std::vector<double> moves(size_);
  for (int i = 0; i < size_; ++i) {
    diagonal[i] = damping * product(i, i);
    moves[i] = bounds[i].discrete || product(i, i) == 0 ? 0 : not_a_number();
  }
  const Triangle factor = damped(diagonal, moves);
  std::vector<double> result(square(size_));
  std::vector<double> column(size_);
  for (int j = 0; j < size_; ++j) {
    for (int i = 0; i < size_; ++i) column[i] = i == j && std::isnan(moves[j]) ? 1 : 0;
    factor.solve(column);
    for (int i = 0; i < size_; ++i) result[i * size_ + j] = column[i];
  }
  return result;
}

void Triangle::find_variances(std::span<const Bounds> bounds, std::span<double> variances) const {
  // Rounding alone gives this variance inflation to a parameter that the others can wholly replace.
  constexpr double kHopelessInflation = 1e24;
  constexpr double kDamping = 1e-30;
  const std::vector<double> root = inverse(bounds, kDamping);
  for (int i = 0; i < size_; ++i) {
    const double variance = dot(&root[i * size_], &root[i * size_], size_);
    const bool is_known = variance > 0 && variance * product(i, i) < kHopelessInflation;
    variances[i] = is_known ? variance : infinity<double>();
  }
}

}  // namespace swarmfit::fit
