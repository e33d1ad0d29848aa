// The host's side of portable/models/fit_packing.hpp, for curves of any length and from any source.
#include "apps/fit/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/finite.hpp"
#include "base/median.hpp"
#include "base/parallel.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::fit {
namespace {

// Huber's choice: 95% as efficient as least squares on normal noise.
constexpr double kKneeInSigmas = 1.345;

// Adds it to `wanted` if it is new.
std::size_t place_among(std::vector<std::size_t>& wanted, std::size_t column) {
  if (std::ranges::count(wanted, column) == 0) wanted.push_back(column);
  return std::ranges::find(wanted, column) - wanted.begin();
}

// Computes a quantity as a new column. A gap in an input stays a gap. Any other NaN becomes
// infinite, so that it is reported and not skipped.
std::size_t column_of(const Quantity& quantity, Curves& curves, int threads) {
  if (!quantity.program) return quantity.inputs.front();
  CurveColumn result{std::vector<double>(curves.starts.back())};
  const double work = 100.0 * static_cast<double>(result.values.size());
  in_parallel(curves.count(), threads_for(work, threads), [&](std::size_t first, std::size_t last) {
    std::vector<double> row(quantity.inputs.size());
    for (std::size_t curve = first; curve < last; ++curve) {
      for (std::size_t i = 0; i < curves.points(curve); ++i) {
        std::ranges::transform(quantity.inputs, row.begin(), [&](std::size_t column) {
          return curves.values(curves.columns[column], curve)[i];
        });
        double& value = result.values[curves.starts[curve] + i];
        formula::interpret<double>(*quantity.program, {nullptr, nullptr, row.data()}, &value);
        if (std::isnan(value)) value = infinity<double>();
        if (std::ranges::any_of(row, [](double input) { return std::isnan(input); })) {
          value = std::numeric_limits<double>::quiet_NaN();
        }
      }
    }
  });
  curves.columns.push_back(std::move(result));
  return curves.columns.size() - 1;
}

// A value so far above all others is an instrument's mark for a gap. Huber's loss would give it
// almost no pull, but its cost would leave no digits for the rest.
void drop_fill_values(std::span<double> values) {
  constexpr double kLeastLeap = 1e7;
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) sizes.push_back(std::abs(value));
  }
  if (sizes.empty()) return;
  const double usual = median_in_place(sizes);
  if (std::ranges::max(sizes) < kLeastLeap * usual) return;
  std::erase_if(sizes, [&](double size) { return size < usual; });
  std::ranges::sort(sizes);
  const auto leap =
      std::ranges::adjacent_find(sizes, [](double a, double b) { return b > kLeastLeap * a; });
  if (leap == sizes.end()) return;
  std::ranges::replace_if(
      values, [&](double value) { return std::isfinite(value) && std::abs(value) > *leap; },
      not_a_number());
}

// Keeps one point of each stretch. It is at a random place, so that a periodic signal cannot alias,
// unless the stretch has a narrow line, which a random point would miss.
void thin(std::span<const double> y, std::size_t stretches, std::vector<std::size_t>& places) {
  constexpr double kClearSteps = 10;
  const auto start = [&, size = places.size()](std::size_t i) { return i * size / stretches; };
  std::vector<double> steps(stretches - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = std::abs(y[places[start(i) + 1]] - y[places[start(i)]]);
  }
  const double usual_step = steps.empty() ? 0 : median_in_place(steps);
  std::vector<std::size_t> kept(stretches);
  for (std::size_t i = 0; i < stretches; ++i) {
    const std::size_t count = start(i + 1) - start(i);
    kept[i] = places[start(i) + draw({0, 0}, static_cast<Uint32>(i), 0, 0)[0] % count];
    const double level = y[kept[i > 0 ? i - 1 : 0]];
    double highest = std::abs(y[kept[i]] - level) * 2 + kClearSteps * usual_step;
    // A line has at least two points, where an outlier has one.
    for (std::size_t k = start(i); k < std::min(start(i + 1), places.size() - 1); ++k) {
      const double height =
          std::min(std::abs(y[places[k]] - level), std::abs(y[places[k + 1]] - level));
      if (height <= highest) continue;
      highest = height;
      kept[i] = places[k];
    }
  }
  places = std::move(kept);
}

Series series_of(const CurveColumn& column) {
  const bool is_whole = column.shared && !column.values.empty() && are_finite(column.values);
  Series series{column.values.data(), column.shared, is_whole, {}};
  if (is_whole) series.range = {std::ranges::min(column.values), std::ranges::max(column.values)};
  return series;
}

}  // namespace

SampleRecipe::SampleRecipe(const std::vector<std::string>& names, const FitOptions& options,
                           const std::vector<std::size_t>& variables, std::size_t free_parameters)
    : columns(variables),
      variables(variables.size()),
      y(options.y.value(), names),
      free_parameters(free_parameters),
      loss(options.loss),
      knee(options.knee) {
  for (std::size_t& input : y.inputs) input = place_among(columns, input);
  if (!options.sigma) return;
  for (std::size_t& input : sigma.emplace(*options.sigma, names).inputs) {
    input = place_among(columns, input);
  }
}

std::vector<std::size_t> SampleRecipe::plain_series() const {
  if (y.program || (sigma && sigma->program)) return {};
  std::vector<std::size_t> places(variables);
  for (std::size_t k = 0; k < variables; ++k) places[k] = k;
  places.push_back(y.inputs.front());
  if (sigma) places.push_back(sigma->inputs.front());
  return places;
}

CurveSet SampleRecipe::set_of(const Series* series) const {
  return {.series = series,
          .variables = static_cast<int>(variables),
          .has_sigma = sigma.has_value(),
          .has_counts = loss == FitLoss::poisson,
          .fewest_points = std::max(static_cast<int>(free_parameters), 1)};
}

Samples::Samples(Curves curves, const SampleRecipe& recipe, int threads, Depth depth)
    : curves_(std::move(curves)),
      variables_(recipe.variables),
      free_parameters_(recipe.free_parameters),
      loss_(recipe.loss),
      knee_(recipe.knee),
      y_(column_of(recipe.y, curves_, threads)),
      summaries_(curves_.count()) {
  if (recipe.sigma) sigma_ = column_of(*recipe.sigma, curves_, threads);
  for (std::size_t i = 0; loss_ == FitLoss::huber && i < curves_.count(); ++i) {
    CurveColumn& column = curves_.columns[y_];
    drop_fill_values(
        std::span(column.values).subspan(column.shared ? 0 : curves_.starts[i], curves_.points(i)));
  }
  for (std::size_t k = 0; k < variables_; ++k) series_.push_back(series_of(curves_.columns[k]));
  series_.push_back(series_of(curves_.columns[y_]));
  if (sigma_) series_.push_back(series_of(curves_.columns[*sigma_]));
  set_ = recipe.set_of(series_.data());
  const double work = 100.0 * static_cast<double>(curves_.starts.back());
  in_parallel(curves_.count(), threads_for(work, threads), [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) {
      summarize(first() + i, depth, summaries_[i]);
    }
  });
}

std::span<const double> Samples::sigma(std::size_t curve) const {
  return sigma_ ? values(*sigma_, curve) : std::span<const double>();
}

Curve Samples::view(std::size_t curve) const {
  return {set_, static_cast<long long>(curves_.starts[curve - first()]),
          static_cast<long long>(curves_.points(curve - first()))};
}

void Samples::find_points(std::size_t curve, std::vector<std::size_t>& places) const {
  places.resize(summary(curve).points);
  std::size_t* next = places.data();
  view(curve).each_point(summary(curve).points, [&](long long i) { *next++ = i; });
}

void Samples::summarize(std::size_t curve, Depth depth, Summary& summary) const {
  summary = view(curve).check(curves_.broken[curve - first()] != 0);
  if (summary.status != Status::ok || depth == Depth::checks) return;
  view(curve).add_costs(summary);
  if (loss_ == FitLoss::huber) {
    summary.knee = knee_ ? *knee_ : kKneeInSigmas * (sigma_ ? 1 : noise_of(curve));
  }
}

// Estimates the noise from the median second difference along the variables. Outliers and a smooth
// curve hardly change that.
double Samples::noise_of(std::size_t curve) const {
  std::vector<std::size_t> places;
  find_points(curve, places);
  if (places.size() < 3) return infinity<float>();
  std::ranges::sort(places, [&](std::size_t a, std::size_t b) {
    for (std::size_t k = 0; k < variables_; ++k) {
      const std::span<const double> x = variable(k, curve);
      if (x[a] != x[b]) return x[a] < x[b];
    }
    return a < b;
  });
  const std::span<const double> ys = y(curve);
  std::vector<double> bends(places.size() - 2);
  for (std::size_t i = 0; i < bends.size(); ++i) {
    bends[i] = std::abs(ys[places[i]] - 2 * ys[places[i + 1]] + ys[places[i + 2]]);
  }
  constexpr double kMedianOfUnitNoise = 1.652;  // 0.6745 sqrt(6)
  const double noise = median_in_place(bends) / kMedianOfUnitNoise;

  // Exact data still need a knee: one far below their usual size.
  std::vector<double> sizes;
  for (const std::size_t i : places) {
    if (ys[i] != 0) sizes.push_back(std::abs(ys[i]));
  }
  return sizes.empty() ? 1 : std::max(noise, 1e-9 * median_in_place(sizes));
}

std::string Samples::fault_of(std::size_t curve) const {
  const Summary& summary = this->summary(curve);
  if (summary.status == Status::too_few_points) {
    return fmt::format("{} points are too few for {} parameters", summary.points, free_parameters_);
  }
  if (summary.status == Status::not_finite) return "y, sigma or a variable is not finite";
  if (summary.status != Status::bad_row || summary.is_broken) return {};
  const bool has_counts = loss_ == FitLoss::poisson;
  const std::span<const double> checked = has_counts ? y(curve) : sigma(curve);
  std::vector<std::size_t> places;
  find_points(curve, places);
  const std::size_t point = *std::ranges::find_if(
      places, [&](std::size_t i) { return has_counts ? checked[i] < 0 : checked[i] <= 0; });
  const std::string place =
      curves_.place ? curves_.place(curve - first(), point) : fmt::format("point {}", point);
  if (has_counts) return "a count is negative, at " + place;
  return fmt::format(
      "a sigma is not above 0, at {}{}", place,
      y(curve)[point] == 0 ? "; for counts, use loss: poisson in place of sigma" : "");
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<const std::size_t> places,
                   std::span<double> row) const {
  view(curve).pack(
      summary(curve), layout.shape(), [&](int k) { return !layout.shared[k]; },
      [&](const auto& f) {
        for (const std::size_t i : places) f(static_cast<long long>(i));
      },
      row.data());
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<double> row) const {
  thread_local std::vector<std::size_t> places;
  find_points(curve, places);
  if (std::ssize(places) > layout.terms) thin(y(curve), layout.terms, places);
  pack(layout, curve, places, row);
}

}  // namespace swarmfit::fit
