// Least squares by Householder QR, a block of points at a time, so that memory does not grow with a
// curve.
#include "apps/fit/refiner.hpp"

#include <algorithm>
#include <cmath>

#include "formula/program.hpp"

namespace swarmfit::fit {
namespace {

// QR needs no damping against rounding, so the steps start undamped, as Gauss-Newton steps.
struct QrDamping {
  static constexpr double kFirst = 1e-30;
  static constexpr double kLeast = kFirst;
  static constexpr bool kEndsUndamped = false;

  static double least_after_failure(double damping) { return std::sqrt(damping) / 1e4; }
};

// A smaller share of the cost is not worth another step.
constexpr double kTolerance = 1e-12;
// The cost of rounding in long double, as a share of that in float64.
constexpr double kExtendedRounding = 1e-6;
// Rounding alone gives this variance inflation to a parameter that the others can wholly replace.
constexpr double kHopelessInflation = 1e24;

double dot(const double* a, const double* b, std::size_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

// Householder reflections fold `count` more rows into a triangle. The rows are stored column by
// column, and are overwritten.
void absorb(std::vector<double>& triangle, int columns, double* rows, std::size_t pitch,
            std::size_t count) {
  for (int j = 0; j < columns; ++j) {
    const double* below = rows + j * pitch;
    const double rest = dot(below, below, count);
    if (rest == 0) continue;
    double* top = &triangle[j * columns];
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

void solve_upper(const std::vector<double>& triangle, std::vector<double>& vector) {
  const std::size_t size = vector.size();
  for (std::size_t i = size; i-- > 0;) {
    const double* row = &triangle[i * (size + 1)];
    vector[i] = (vector[i] - dot(row + i + 1, vector.data() + i + 1, size - i - 1)) / row[i];
  }
}

}  // namespace

Refiner::Refiner(const Plan& plan, const Samples& samples, const Layout& layout,
                 const CurveLines& lines)
    : plan_(plan),
      samples_(samples),
      layout_(layout),
      lines_(lines),
      bounds_(polish_of(plan.problem).bounds),
      size_(static_cast<int>(bounds_.size())) {}

int Refiner::refine(std::size_t curve, int evaluations, bool extended, std::span<double> record) {
  extended_ = extended;
  curve_ = curve;
  samples_.find_points(curve, places_);
  const std::span<double> x = record.subspan(kCoordinates, size_);
  LevenbergMarquardt<QrDamping> method;
  method.tell(factor_at(x));
  triangle_.swap(trial_triangle_);
  int used = std::clamp(evaluations, 0, 1);
  for (int i = 0; i < size_ && std::ssize(places_) > layout_.terms; ++i) {
    if (!bounds_[i].discrete && product(i, i) == 0)
      used += search_without_slope(i, x, method.cost, evaluations - used);
  }

  const double rounding =
      samples_.summary(curve).rounding_cost * (extended ? kExtendedRounding : 1);
  std::vector<double> trial(size_);
  const auto propose = [&](double damping) {
    return step_from(x, damping, trial) >
           kTolerance * method.cost + rounding_noise(method.cost, rounding);
  };
  for (; used < evaluations && !plan_.interrupted() && method.ask(propose); ++used) {
    if (!method.tell(factor_at(trial))) continue;
    std::ranges::copy(trial, x.begin());
    triangle_.swap(trial_triangle_);
  }
  record[kCost] = method.cost;
  write_variances(record.subspan(kCoordinates + size_));
  return used;
}

// A parameter without a slope, such as the place of a jump, is known only as well as the sample of
// points resolves it. This tries both sides of it, in ever shorter strides.
int Refiner::search_without_slope(int parameter, std::span<double> x, double& cost,
                                  int evaluations) {
  const Bounds& bounds = bounds_[parameter];
  constexpr double kStridesPerPoint = 100;  // the shortest stride is far below the points' spacing
  constexpr double kTurnBack = -0.7;
  const double range = bounds.width();
  const double shortest = range / (kStridesPerPoint * static_cast<double>(places_.size()));
  std::vector<double> trial(x.begin(), x.end());
  int used = 0;
  for (double stride = 2 * range / layout_.terms;
       std::abs(stride) > shortest && used < evaluations && !plan_.interrupted(); ++used) {
    trial[parameter] = clamp(x[parameter] + stride, bounds.lower, bounds.upper);
    const double trial_cost = factor_at(trial);
    if (trial_cost < cost) {
      cost = trial_cost;
      x[parameter] = trial[parameter];
      triangle_.swap(trial_triangle_);
    } else {
      stride *= kTurnBack;
    }
  }
  return used;
}

double Refiner::factor_at(std::span<const double> x) {
  const int columns = size_ + 1;
  const std::size_t stride = layout_.stride();
  row_.resize(plan_.problem.form.row_size());
  block_.resize((columns + 1) * stride);
  trial_triangle_.assign(square(columns), 0);
  double cost = 0;
  for (std::size_t first = 0; first < places_.size(); first += layout_.terms) {
    const std::size_t count = std::min<std::size_t>(layout_.terms, places_.size() - first);
    samples_.pack(layout_, curve_, std::span(places_).subspan(first, count), row_);
    if (extended_) {
      evaluate_extended(x);
    } else {
      lines_.evaluate(x.data(), row_.data(), nullptr, block_.data());
    }
    absorb(trial_triangle_, columns, block_.data(), stride, count);
    for (const double term : std::span(block_).subspan(columns * stride, count)) cost += term;
  }
  return cost;
}

void Refiner::evaluate_extended(std::span<const double> x) {
  const auto widened = [](std::span<const double> from) {
    return std::vector<Extended>(from.begin(), from.end());
  };
  std::vector<Extended> block(block_.size());
  formula::interpret<Extended>(
      *polish_of(plan_.problem).lines.program,
      {widened(x).data(), widened(plan_.problem.constants).data(), widened(row_).data()},
      block.data());
  std::ranges::transform(block, block_.begin(),
                         [](Extended value) { return static_cast<double>(value); });
}

// An entry of [J r]' [J r].
double Refiner::product(int i, int j) const {
  double sum = 0;
  for (int k = 0; k <= std::min(i, j); ++k) {
    sum += triangle_[k * (size_ + 1) + i] * triangle_[k * (size_ + 1) + j];
  }
  return sum;
}

// The triangle of the problem without the held columns, and with a row that damps each of the rest.
Refiner::Triangle Refiner::damped(double damping, const std::vector<bool>& held) const {
  const int columns = size_ + 1;
  Triangle result(square(columns));
  std::vector<double> rows(square(columns));
  for (int j = 0; j < columns; ++j) {
    const bool is_used = j == size_ || !held[j];
    for (int i = 0; is_used && i <= j; ++i) rows[j * columns + i] = triangle_[i * columns + j];
    if (j < size_) result[j * (columns + 1)] = held[j] ? 1 : std::sqrt(damping * product(j, j));
  }
  absorb(result, columns, rows.data(), columns, columns);
  return result;
}

double Refiner::step_from(std::span<const double> x, double damping,
                          std::vector<double>& trial) const {
  std::vector<bool> held(size_);
  for (int i = 0; i < size_; ++i) {
    held[i] = bounds_[i].discrete || product(i, i) == 0 ||
              presses_on_bound(product(i, size_), x[i], bounds_[i].lower, bounds_[i].upper);
  }
  const Triangle factor = damped(damping, held);
  for (int i = 0; i < size_; ++i) trial[i] = factor[i * (size_ + 1) + size_];
  const double gain = dot(trial.data(), trial.data(), size_);
  solve_upper(factor, trial);
  for (int i = 0; i < size_; ++i)
    trial[i] = clamp(x[i] - trial[i], bounds_[i].lower, bounds_[i].upper);
  return gain;
}

void Refiner::write_variances(std::span<double> variances) const {
  std::vector<bool> held(size_);
  for (int i = 0; i < size_; ++i) held[i] = bounds_[i].discrete || product(i, i) == 0;
  const Triangle factor = damped(QrDamping::kLeast, held);
  std::ranges::fill(variances, 0);
  std::vector<double> column(size_);
  for (int j = 0; j < size_; ++j) {
    for (int i = 0; i < size_; ++i) column[i] = i == j ? 1 : 0;
    solve_upper(factor, column);
    for (int i = 0; i < size_; ++i) variances[i] += square(column[i]);
  }
  for (int i = 0; i < size_; ++i) {
    if (held[i] || !(variances[i] * product(i, i) < kHopelessInflation)) {
      variances[i] = infinity<double>();
    }
  }
}

}  // namespace swarmfit::fit
