// Checks and summarizes each curve, and packs its points into a back end's row.
#include "apps/fit/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/finite.hpp"
#include "base/median.hpp"
#include "base/parallel.hpp"
#include "portable/numeric/random.hpp"

namespace swarmfit::fit {
namespace {

// float32 loses values that lie further from 0 than this many times their spread.
constexpr double kMostOffsetOfY = 20;
constexpr double kMostOffsetOfVariable = 100;
// The cost of float64's rounding, as a share of the sum of y squared, or of the sum of the counts.
constexpr double kRoundingOfSquares = 1e-31;
constexpr double kRoundingOfDeviance = 1e-16;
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

// The range of some values.
struct Extent : Range {
  explicit Extent(Range range) : Range(range) {}
  Extent(std::span<const double> values, std::span<const std::size_t> places)
      : Range{infinity<double>(), -infinity<double>()} {
    for (const std::size_t i : places) {
      lower = lesser(lower, values[i]);
      upper = greater(upper, values[i]);
    }
  }

  [[nodiscard]] double size() const { return greater(-lower, upper); }

  // Whether float32 can square it, and its values lie within `most_offset` times their spread of 0.
  [[nodiscard]] bool suits_float32(double most_offset) const {
    return size() == 0 ||
           (size() > 1e-8 && size() < 1e8 && (lower == upper || size() < most_offset * width()));
  }
};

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

Samples::Samples(Curves curves, const SampleRecipe& recipe, int threads)
    : curves_(std::move(curves)),
      variables_(recipe.variables),
      free_parameters_(recipe.free_parameters),
      loss_(recipe.loss),
      knee_(recipe.knee),
      y_(column_of(recipe.y, curves_, threads)),
      summaries_(curves_.count()) {
  if (recipe.sigma) sigma_ = column_of(*recipe.sigma, curves_, threads);
  whole_extents_.resize(variables_);
  for (std::size_t k = 0; k < variables_; ++k) {
    const CurveColumn& column = curves_.columns[k];
    if (!column.shared || column.values.empty() || !are_finite(column.values)) continue;
    const auto [least, most] = std::ranges::minmax(column.values);
    whole_extents_[k] = {least, most};
  }
  const double work = 100.0 * static_cast<double>(curves_.starts.back());
  in_parallel(curves_.count(), threads_for(work, threads), [&](std::size_t from, std::size_t to) {
    std::vector<std::size_t> places;
    for (std::size_t i = from; i < to; ++i) summaries_[i] = summarize(first() + i, places);
  });
}

std::span<const double> Samples::sigma(std::size_t curve) const {
  return sigma_ ? values(*sigma_, curve) : std::span<const double>();
}

void Samples::find_points(std::size_t curve, std::vector<std::size_t>& places) const {
  places.resize(y(curve).size());
  std::iota(places.begin(), places.end(), 0);
  if (summary(curve).points == places.size()) return;
  const auto drop_gaps = [&](std::span<const double> column) {
    if (are_finite(column)) return;
    std::erase_if(places, [&](std::size_t i) { return std::isnan(column[i]); });
  };
  for (std::size_t k = 0; k < variables_; ++k) {
    if (!whole_extents_[k]) drop_gaps(variable(k, curve));
  }
  drop_gaps(y(curve));
  if (sigma_) drop_gaps(sigma(curve));
}

Summary Samples::summarize(std::size_t curve, std::vector<std::size_t>& places) const {
  find_points(curve, places);
  const std::span<const double> ys = y(curve);
  const std::span<const double> sigmas = sigma(curve);
  const Extent extent(ys, places);
  Summary summary{.points = places.size(), .suits_float32 = extent.suits_float32(kMostOffsetOfY)};
  bool is_finite = std::isfinite(extent.size());
  bool is_valid =
      curves_.broken[curve - first()] == 0 && (loss_ != FitLoss::poisson || !(extent.lower < 0));
  const auto include = [&](const Extent& other, double most_offset) {
    is_finite = is_finite && std::isfinite(other.size());
    summary.suits_float32 = summary.suits_float32 && other.suits_float32(most_offset);
  };
  for (std::size_t k = 0; k < variables_; ++k) {
    const std::optional<Range>& whole = whole_extents_[k];
    include(
        whole && places.size() == ys.size() ? Extent(*whole) : Extent(variable(k, curve), places),
        kMostOffsetOfVariable);
  }
  if (sigma_) {
    const Extent of_sigma(sigmas, places);
    include(of_sigma, infinity<double>());
    is_valid = is_valid && of_sigma.lower > 0;
  }
  if (!is_finite) summary.status = Status::not_finite;
  if (places.size() < std::max<std::size_t>(free_parameters_, 1)) {
    summary.status = Status::too_few_points;
  }
  if (!is_valid) summary.status = Status::bad_row;
  if (summary.status != Status::ok) return summary;

  const auto weight = [&](std::size_t i) { return sigma_ ? 1 / square(sigmas[i]) : 1; };
  double weights = 0;
  double mean = 0;
  for (const std::size_t i : places) {
    weights += weight(i);
    mean += weight(i) * ys[i];
  }
  mean /= weights;
  for (const std::size_t i : places) summary.flat_cost += weight(i) * square(ys[i] - mean);
  summary.rounding_cost = kRoundingOfSquares * (summary.flat_cost + weights * square(mean));
  if (loss_ == FitLoss::poisson && mean > 0) {
    summary.flat_cost /= mean;
    summary.rounding_cost = kRoundingOfDeviance * weights * mean;
  }
  if (loss_ == FitLoss::huber) {
    summary.knee = knee_ ? *knee_ : kKneeInSigmas * (sigma_ ? 1 : noise_of(curve, places));
  }
  return summary;
}

// Estimates the noise from the median second difference along the variables. Outliers and a smooth
// curve hardly change that.
double Samples::noise_of(std::size_t curve, std::vector<std::size_t> places) const {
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
  if (summary.status != Status::bad_row || curves_.broken[curve - first()] != 0) return {};
  return loss_ == FitLoss::poisson ? "a count is negative" : "a sigma is not above 0";
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<const std::size_t> places,
                   std::span<double> row) const {
  row[kAcrossMagnitudes] = 0;
  row[kFromStart] = 0;
  row[kKnee] = summary(curve).knee;
  row[kRoundingCost] = summary(curve).rounding_cost;
  const auto put = [&](int offset, const auto& value, double padding) {
    const std::span<double> line = row.subspan(offset, layout.stride());
    std::fill(std::ranges::transform(places, line.begin(), value).out, line.end(), padding);
  };
  const auto put_column = [&](int offset, std::span<const double> column) {
    put(offset, [&](std::size_t i) { return column[i]; }, column[places.front()]);
  };
  put_column(Layout::y_offset(), y(curve));
  const std::span<const double> sigmas = sigma(curve);
  if (layout.weighted) {
    put(layout.weight_offset(), [&](std::size_t i) { return sigma_ ? 1 / sigmas[i] : 1; }, 0);
  }
  for (int k = 0; k < std::ssize(layout.shared); ++k) {
    if (!layout.shared[k]) put_column(layout.variable_offset(k), variable(k, curve));
  }
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<double> row) const {
  thread_local std::vector<std::size_t> places;
  find_points(curve, places);
  if (const auto terms = static_cast<std::size_t>(layout.terms); places.size() > terms) {
    // One point from each stretch, at a random place, so that a periodic signal cannot alias.
    for (std::size_t i = 0; i < terms; ++i) {
      const std::size_t first = i * places.size() / terms;
      const std::size_t count = (i + 1) * places.size() / terms - first;
      places[i] = places[first + draw({0, 0}, static_cast<Uint32>(i), 0, 0)[0] % count];
    }
    places.resize(terms);
  }
  pack(layout, curve, places, row);
}

}  // namespace swarmfit::fit
