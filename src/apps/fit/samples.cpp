// The host's side of portable/models/fit_packing.hpp, for curves of any length and from any source.
#include "apps/fit/samples.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/fit/preparation.hpp"
#include "apps/fit/schedule.hpp"
#include "base/finite.hpp"
#include "base/median.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace swarmfit::fit {
namespace {

// Adds it to `wanted` if it is new.
std::size_t place_among(std::vector<std::size_t>& wanted, std::size_t column) {
  if (std::ranges::count(wanted, column) == 0) wanted.push_back(column);
  return std::ranges::find(wanted, column) - wanted.begin();
}

Series series_of(const CurveColumn& column) {
  const bool is_whole = column.shared && !column.values.empty() && are_finite(column.values);
  Series series{column.values.data(), column.shared, is_whole, {}};
  if (is_whole) series.range = {std::ranges::min(column.values), std::ranges::max(column.values)};
  return series;
}

}  // namespace

SampleRecipe::SampleRecipe(const Model& model)
    : model(model), options(model.options()), columns(model.variables()) {
  const auto quantity_of = [&](const formula::Formula& formula) {
    Quantity quantity(formula, model.columns());
    for (std::size_t& input : quantity.inputs) input = place_among(columns, input);
    return quantity;
  };
  for (int k = 0; k < options.observables(); ++k) {
    Observable& own = observables.emplace_back(Observable{quantity_of(options.y[k]), {}});
    if (options.weights) own.sigma = quantity_of(*options.weights);
    if (!options.sigma.empty() && !model.fits_sigma()) own.sigma = quantity_of(options.sigma_of(k));
  }
  if (options.where) where = quantity_of(*options.where);
  if (options.log_jacobian) log_jacobian = quantity_of(*options.log_jacobian);
  for (const std::size_t column : model.statistics().columns()) place_among(columns, column);
}

std::vector<std::size_t> SampleRecipe::plain_series() const {
  const auto& [y, sigma] = observables.front();
  const bool is_plain = observables.size() == 1 && !y.program && !(sigma && sigma->program) &&
                        !options.weights && !where && !log_jacobian && !model.equations() &&
                        !model.fits_sigma() && !model.has_constraints() &&
                        options.derived.empty() && model.parameters().slots().empty();
  if (!is_plain) return {};
  std::vector<std::size_t> places(variables());
  std::iota(places.begin(), places.end(), 0);
  places.push_back(y.inputs.front());
  if (sigma) places.push_back(sigma->inputs.front());
  return places;
}

CurveSet SampleRecipe::set_of(const Series* series) const {
  return {.series = series,
          .variables = static_cast<int>(variables()),
          .has_sigma = observables.front().sigma.has_value(),
          .has_counts = options.loss == FitLoss::poisson,
          .fewest_points = observables.size() == 1 ? fewest_points() : 1};
}

Samples::Samples(Curves curves, const SampleRecipe& recipe, int threads, Depth depth)
    : curves_(std::move(curves)),
      recipe_(recipe),
      observables_(recipe.observables.size()),
      summaries_(curves_.count()),
      number_count_(recipe.model.statistics().count() + recipe.model.parameters().slots().size()),
      numbers_(number_count_ * curves_.count()) {
  const std::size_t condition = recipe.where ? column_of(*recipe.where, curves_, threads) : 0;
  for (int k = 0; k < observables(); ++k) {
    const auto& [y, sigma] = recipe.observables[k];
    Observable& own = observables_[k];
    own.y = column_of(y, curves_, threads);
    if (recipe.where) own.y = only_where(own.y, condition, curves_);
    if (sigma) own.sigma = column_of(*sigma, curves_, threads);
    if (recipe.options.weights) own.sigma = sigmas_of_weights(own.sigma.value(), curves_);
    for (std::size_t i = 0; recipe.options.loss == FitLoss::huber && i < curves_.count(); ++i) {
      CurveColumn& column = curves_.columns[own.y];
      drop_fill_values(std::span(column.values)
                           .subspan(column.shared ? 0 : curves_.starts[i], curves_.points(i)));
    }
  }
  if (recipe.log_jacobian) log_jacobian_ = column_of(*recipe.log_jacobian, curves_, threads);
  const std::size_t first_variable = recipe.model.equations() ? prepare_for_equations() : 0;
  for (Observable& own : observables_) {
    for (std::size_t k = 0; k < recipe.variables(); ++k) {
      own.series.push_back(series_of(curves_.columns[k == 0 ? first_variable : k]));
    }
    own.series.push_back(series_of(curves_.columns[own.y]));
    if (own.sigma) own.series.push_back(series_of(curves_.columns[own.sigma.value()]));
    own.set = recipe.set_of(own.series.data());
  }
  const double work = 100.0 * static_cast<double>(curves_.starts.back());
  in_parallel(curves_.count(), threads_for(work, threads), [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) summarize(first() + i, depth, summaries_[i]);
  });
}

std::size_t Samples::prepare_for_equations() {
  std::vector<CurveColumn>& columns = curves_.columns;
  // What is observed must keep its gaps.
  for (Observable& own : observables_) {
    if (own.y >= recipe_.variables()) continue;
    columns.push_back(columns[own.y]);
    own.y = columns.size() - 1;
  }
  const std::span<CurveColumn> own = std::span(columns).first(recipe_.variables());
  for (CurveColumn& column : own) {
    const std::vector<double> once =
        std::exchange(column.shared, false) ? column.values : std::vector<double>();
    for (std::size_t i = 1; i < curves_.count() && !once.empty(); ++i) {
      column.values.insert(column.values.end(), once.begin(), once.end());
    }
  }
  for (std::size_t i = 0; i < curves_.count(); ++i) {
    std::vector<std::span<double>> variables;
    for (CurveColumn& column : own)
      variables.push_back(std::span(column.values).subspan(curves_.starts[i], curves_.points(i)));
    hold_values(recipe_.model.equations()->roles(), variables);
  }
  CurveColumn times = columns[0];
  for (double& time : times.values)
    time = std::isinf(time) ? std::copysign(ode::kForever, time) : time;
  columns.push_back(std::move(times));
  return columns.size() - 1;
}

std::span<const double> Samples::sigma(std::size_t curve, int k) const {
  const std::optional<std::size_t>& column = observables_[k].sigma;
  return column ? values(*column, curve) : std::span<const double>();
}

Curve Samples::view(std::size_t curve, int k) const {
  return {observables_[k].set, static_cast<long long>(curves_.starts[curve - first()]),
          static_cast<long long>(curves_.points(curve - first()))};
}

bool Samples::has_point(std::size_t curve, std::size_t place) const {
  for (int k = 0; k < observables(); ++k) {
    if (is_point(curve, k, place)) return true;
  }
  return false;
}

void Samples::find_points(std::size_t curve, std::vector<std::size_t>& places) const {
  places.resize(summary(curve).length);
  const bool has_all = places.size() == curves_.points(curve - first());
  const bool keeps_all = has_all || recipe_.model.spans_curve();
  for (std::size_t i = 0, found = 0; found < places.size(); ++i) {
    if (keeps_all || has_point(curve, i)) places[found++] = i;
  }
}

// A model that spans the curve sees all of it but the empty rows at its end.
long long Samples::length_of(std::size_t curve) const {
  std::size_t rows = curves_.points(curve - first());
  if (!recipe_.model.spans_curve()) {
    long long count = 0;
    for (std::size_t i = 0; i < rows; ++i) count += has_point(curve, i) ? 1 : 0;
    return count;
  }
  const auto is_padding = [&](std::size_t i) {
    bool lacks_variable = false;
    for (std::size_t k = 0; k < recipe_.variables(); ++k) {
      lacks_variable = lacks_variable || std::isnan(variable(k, curve)[i]);
    }
    return lacks_variable && std::ranges::all_of(observables_, [&](const Observable& own) {
             return std::isnan(values(own.y, curve)[i]);
           });
  };
  while (rows > 0 && is_padding(rows - 1)) --rows;
  return static_cast<long long>(rows);
}

void Samples::summarize(std::size_t curve, Depth depth, Summary& summary) {
  summary.is_broken = curves_.broken[curve - first()] != 0;
  if (summary.is_broken) summary.status = Status::bad_row;
  double noise = 0;
  for (int k = 0; k < observables(); ++k) {
    Summary own = view(curve, k).check(summary.is_broken);
    if (own.points == 0) continue;
    if (own.status == Status::ok && depth == Depth::costs) {
      view(curve, k).add_costs(own);
      if (recipe_.options.loss == FitLoss::huber && recipe_.options.sigma.empty() &&
          !recipe_.options.knee) {
        noise += noise_of(curve, k) * static_cast<double>(own.points);
      }
    }
    summary.points += own.points;
    for (double Summary::* cost :
         {&Summary::flat_cost, &Summary::null_cost, &Summary::log_scale, &Summary::rounding_cost}) {
      summary.*cost += own.*cost;
    }
    summary.bump_gain = std::max(summary.bump_gain, own.bump_gain);
    summary.status = worse(summary.status, own.status);
    summary.suits_float32 = summary.suits_float32 && own.suits_float32;
  }
  summary.length = recipe_.packs_gaps() ? length_of(curve) : summary.points;
  if (summary.points < recipe_.fewest_points()) {
    summary.status = worse(summary.status, Status::too_few_points);
  }
  if (recipe_.model.spans_curve() && !fault_along(curve).empty()) summary.status = Status::bad_row;
  if (summary.status != Status::ok) return;
  if (recipe_.options.loss == FitLoss::huber) {
    noise = recipe_.options.sigma.empty() ? noise / static_cast<double>(summary.points) : 1;
    summary.knee = recipe_.options.knee.value_or(kKneeInSigmas * noise);
  }
  for (std::size_t i = 0; log_jacobian_ && i < curves_.points(curve - first()); ++i) {
    if (has_point(curve, i)) summary.log_scale += values(*log_jacobian_, curve)[i];
  }
  if (number_count_ > 0) find_numbers(curve, summary);
}

void Samples::find_numbers(std::size_t curve, Summary& summary) {
  const Model& model = recipe_.model;
  const std::span<double> own =
      std::span(numbers_).subspan((curve - first()) * number_count_, number_count_);
  const std::span<double> statistics = own.first(model.statistics().count());
  const std::span<double> constants = own.subspan(statistics.size());
  std::vector<std::size_t> places;
  if (!statistics.empty()) find_points(curve, places);
  if (model.spans_curve())
    std::erase_if(places, [&](std::size_t i) { return !has_point(curve, i); });
  const auto cells = [&](std::size_t column) {
    if (column == ColumnStatistics::kFitted) return y(curve, 0);
    return values(std::ranges::find(recipe_.columns, column) - recipe_.columns.begin(), curve);
  };
  model.statistics().compute(cells, places, statistics);
  model.find_constants(statistics, constants);
  if (!model.parameters().fault_of(constants).empty()) summary.status = Status::bad_row;
  for (const double constant : constants) {
    const double size = std::abs(constant);
    if (size > 1e8 || (size > 0 && size < 1e-8)) summary.suits_float32 = false;
  }
}

std::vector<double> Samples::constants(const Layout& layout, std::size_t curve) const {
  std::vector<double> result = layout.common;
  const std::span<const double> own = numbers(curve).last(result.size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (std::isnan(result[i])) result[i] = own[i];
  }
  return result;
}

// Estimates the noise from the median second difference along the variables. Outliers and a smooth
// curve hardly change that.
double Samples::noise_of(std::size_t curve, int k) const {
  std::vector<std::size_t> places(curves_.points(curve - first()));
  std::iota(places.begin(), places.end(), 0);
  std::erase_if(places, [&](std::size_t i) { return !is_point(curve, k, i); });
  if (places.size() < 3) return infinity<float>();
  if (!recipe_.model.spans_curve() || recipe_.options.function) {
    std::ranges::sort(places, [&](std::size_t a, std::size_t b) {
      for (std::size_t v = 0; v < recipe_.variables(); ++v) {
        const std::span<const double> x = variable(v, curve);
        if (x[a] != x[b]) return x[a] < x[b];
      }
      return a < b;
    });
  }
  const std::span<const double> ys = y(curve, k);
  const std::span<const double> sigmas = sigma(curve, k);
  const auto in_sigmas = [&](double size, std::size_t i) {
    return std::abs(size) / (sigmas.empty() ? 1 : sigmas[i]);
  };
  std::vector<double> bends(places.size() - 2);
  for (std::size_t i = 0; i < bends.size(); ++i) {
    bends[i] = in_sigmas(ys[places[i]] - 2 * ys[places[i + 1]] + ys[places[i + 2]], places[i + 1]);
  }
  constexpr double kMedianOfUnitNoise = 1.652;  // 0.6745 sqrt(6)
  const double noise = median_in_place(bends) / kMedianOfUnitNoise;

  // Exact data still need a knee: one far below their usual size.
  std::vector<double> sizes;
  for (const std::size_t i : places) {
    if (ys[i] != 0) sizes.push_back(in_sigmas(ys[i], i));
  }
  return sizes.empty() ? 1 : std::max(noise, 1e-9 * median_in_place(sizes));
}

std::string Samples::place_of(std::size_t curve, std::size_t point) const {
  return curves_.place ? curves_.place(curve - first(), point) : fmt::format("point {}", point);
}

std::string Samples::fault_along(std::size_t curve) const {
  const Model& model = recipe_.model;
  for (int k = 0; k < std::ssize(model.variables()); ++k) {
    const std::span<const double> x = variable(k, curve).first(summary(curve).length);
    const std::string& name = model.columns()[model.variables()[k]];
    if (const auto gap = std::ranges::find_if(x, [](double cell) { return std::isnan(cell); });
        gap != x.end()) {
      return fmt::format("{} is empty at {}, and the model needs the whole curve", excerpt(name),
                         place_of(curve, gap - x.begin()));
    }
    if (std::ranges::count(model.knots(), k) == 0) continue;
    if (const auto fall = std::ranges::adjacent_find(x, std::greater_equal()); fall != x.end()) {
      return fmt::format("{} must rise for interp, but {} follows {}, at {}", excerpt(name),
                         fall[1], fall[0], place_of(curve, fall - x.begin() + 1));
    }
  }
  return model.equations() ? fault_of_times(curve) : "";
}

std::string Samples::fault_of_times(std::size_t curve) const {
  const Roles& roles = recipe_.model.equations()->roles();
  const std::span<const double> times = variable(0, curve).first(summary(curve).length);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const bool is_dose =
        std::ranges::any_of(roles.of_doses, [&](int k) { return variable(k, curve)[i] != 0; });
    if (std::isinf(times[i]) && is_dose)
      return "a dose needs a finite time, at " + place_of(curve, i);
    if (std::isinf(times[i]) || times[i] >= roles.start || !(is_dose || has_point(curve, i)))
      continue;
    return fmt::format("the time {} is before the equations start at {}, at {}", times[i],
                       roles.start, place_of(curve, i));
  }
  return {};
}

std::string Samples::fault_of(std::size_t curve) const {
  const Summary& summary = this->summary(curve);
  if (summary.status == Status::too_few_points) {
    return fmt::format("{} points are too few for {} parameters", summary.points,
                       recipe_.model.local_unknowns());
  }
  if (summary.status == Status::not_finite) return "y, sigma or a variable is not finite";
  if (summary.status != Status::bad_row || summary.is_broken) return {};
  const bool has_counts = recipe_.options.loss == FitLoss::poisson;
  for (int k = 0; k < observables(); ++k) {
    const std::span<const double> checked = has_counts ? y(curve, k) : sigma(curve, k);
    for (std::size_t i = 0; i < checked.size(); ++i) {
      if (!is_point(curve, k, i) || checked[i] > 0 || (has_counts && checked[i] == 0)) continue;
      const std::string place = place_of(curve, i);
      if (has_counts) return "a count is negative, at " + place;
      if (recipe_.options.weights) return "a weight is negative, at " + place;
      return fmt::format(
          "a sigma is not above 0, at {}{}", place,
          y(curve, k)[i] == 0 ? "; for counts, use loss: poisson in place of sigma" : "");
    }
  }
  std::string along = recipe_.model.spans_curve() ? fault_along(curve) : "";
  if (!along.empty()) return along;
  return recipe_.model.parameters().fault_of(numbers(curve).subspan(statistics(curve).size()));
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<const std::size_t> places,
                   std::span<double> row) const {
  const auto each = [&](const auto& f) {
    for (const std::size_t i : places) f(static_cast<long long>(i));
  };
  const RowShape shape = layout.shape();
  double* line = pack_header(summary(curve), shape, row.data());
  for (int k = 0; k < observables(); ++k) {
    line = view(curve, k).pack_observed(shape, each, layout.packs_gaps, line);
  }
  view(curve, 0).pack_variables(shape, each, [&](int k) { return !layout.shared[k]; }, line);
  // A likelihood's cost is not in the units of y.
  if (recipe_.model.fits_sigma()) row[kRoundingCost] = 0;
  std::ranges::copy(constants(layout, curve), row.begin() + layout.constant_offset(0));
  if (layout.has_tail) row[layout.length_offset()] = static_cast<double>(places.size());
  if (layout.has_order) write_order(recipe_.model.equations()->roles(), layout, row);
}

void Samples::pack(const Layout& layout, std::size_t curve, std::span<double> row) const {
  thread_local std::vector<std::size_t> places;
  find_points(curve, places);
  if (std::ssize(places) > layout.terms) thin(y(curve, 0), layout.terms, places);
  pack(layout, curve, places, row);
}

}  // namespace swarmfit::fit
