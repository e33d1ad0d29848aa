#include "apps/fit/analysis/reopened.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "apps/fit/readers/curve_file.hpp"
#include "apps/fit/refiner.hpp"
#include "apps/fit/results.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace swarmfit::fit {
namespace {

Settings on_host(Settings settings) {
  settings.device = {DeviceKind::cpu};
  return settings;
}

[[noreturn]] void refuse_changed(const Setup& setup) {
  refuse(setup.name, "the data or the model have changed since the fit");
}

std::size_t points_in(std::span<const NewVariable> variables, std::size_t curves) {
  std::size_t points = 1;
  for (const auto& [name, values] : variables) {
    const std::vector<std::size_t>& shape = values.shape;
    const std::size_t own = shape.empty() ? 1 : shape.back();
    if (own == 0 || shape.size() > 2 ||
        (shape.size() == 2 && shape[0] != 1 && shape[0] != curves) ||
        (own != 1 && points != 1 && own != points)) {
      refuse("predict",
             "{} has the shape ({}); each variable needs ({}) or ({}, {}), or one number",
             excerpt(name), fmt::join(shape, ", "), points == 1 ? "points" : std::to_string(points),
             curves, points == 1 ? "points" : std::to_string(points));
    }
    points = std::max(points, own);
  }
  return points;
}

// NaN unless it has the same value at every point of the curve.
double constant_in(const CurveFit& fit, std::size_t variable) {
  std::vector<std::size_t> places;
  fit.samples->find_points(fit.curve, places);
  const std::span<const double> cells = fit.samples->variable(variable, fit.curve);
  const auto is_other = [&](std::size_t i) { return cells[i] != cells[places[0]]; };
  return std::ranges::any_of(places, is_other) ? not_a_number() : cells[places[0]];
}

}  // namespace

ReopenedFit::ReopenedFit(CurveSource& source, FitOptions& options, Settings settings,
                         const Table& rows)
    : rows_(rows),
      setup_(source, options, on_host(settings)),
      samples_(setup_.dataset.stretch(0, setup_.count(), setup_.plan.threads)),
      coordinates_(rows.rows() * setup_.parameters()) {
  std::vector<std::span<const double>> columns;
  for (const std::string& name : element_names(setup_.model)) {
    if (!rows.has(name) || rows.rows() > setup_.count()) refuse_changed(setup_);
    columns.push_back(rows.numbers(name));
  }
  const std::span<const double> costs = rows.numbers("cost");
  const std::size_t size = setup_.parameters();
  std::vector<double> values(columns.size());
  for (std::size_t curve = 0; curve < rows.rows(); ++curve) {
    const std::span<double> x = std::span(coordinates_).subspan(curve * size, size);
    fits_.push_back({samples_.get(), curve, x, costs[curve]});
    if (std::isnan(costs[curve])) continue;
    if (samples_->summary(curve).status != Status::ok) refuse_changed(setup_);
    std::ranges::transform(columns, values.begin(), [&](auto column) { return column[curve]; });
    std::ranges::copy(
        setup_.model.coordinates_of(values, samples_->constants(setup_.layout, curve)), x.begin());
  }
  check_costs();
  analyst_ = std::make_unique<Analyst>(setup_);
  if (!setup_.has_shared()) return;
  analyst_ = std::make_unique<Analyst>(setup_, std::make_shared<Pool>(analyst_->pool_of(fits_)));
}

// A caller may have filled the same array anew, or saved the file again.
void ReopenedFit::check_costs() const {
  constexpr std::size_t kChecks = 64;
  constexpr double kTolerance = 1e-5;
  for (std::size_t i = 0; i < fits_.size(); i += fits_.size() / kChecks + 1) {
    const CurveFit& fit = fits_[i];
    if (std::isnan(fit.cost)) continue;
    Refiner refiner(setup_, *samples_, fit.curve);
    refiner.move_to(fit.x);
    const Summary& summary = samples_->summary(fit.curve);
    const double slack = setup_.model.fits_sigma()
                             ? static_cast<double>(summary.points)
                             : 1e-6 * summary.flat_cost + 1e12 * summary.rounding_cost;
    if (!(std::abs(refiner.cost() - fit.cost) <= kTolerance * (std::abs(fit.cost) + slack))) {
      refuse_changed(setup_);
    }
  }
}

CurveArray ReopenedFit::for_each_curve(
    std::vector<std::size_t> shape,
    const std::function<void(const CurveFit&, std::span<double>)>& fill) const {
  const std::size_t size =
      std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
  const double numbers = static_cast<double>(size) * static_cast<double>(fits_.size());
  require_memory(numbers * sizeof(double), "the array");
  shape.insert(shape.begin(), fits_.size());
  CurveArray result{std::move(shape), std::vector(size * fits_.size(), not_a_number())};
  const double work = setup_.plan.polish_work() * static_cast<double>(fits_.size()) + 100 * numbers;
  in_parallel(fits_.size(), threads_for(work, setup_.plan.threads),
              [&](std::size_t from, std::size_t to) {
                for (std::size_t i = from; i < to; ++i) {
                  if (!std::isnan(fits_[i].cost))
                    fill(fits_[i], std::span(result.numbers).subspan(i * size, size));
                }
              });
  return result;
}

std::vector<std::size_t> ReopenedFit::shape_for(std::size_t points) const {
  std::vector shape{points};
  if (setup_.options.observables() > 1) shape.push_back(setup_.options.y.size());
  return shape;
}

CurveArray ReopenedFit::at_data(const std::function<double(const Comparison&, std::size_t)>& cell,
                                bool has_band) const {
  std::size_t longest = 0;
  for (const CurveFit& fit : fits_) longest = std::max(longest, samples_->y(fit.curve, 0).size());
  const std::size_t observables = setup_.options.y.size();
  return for_each_curve(shape_for(longest), [&](const CurveFit& fit, std::span<double> cells) {
    const Errors errors = has_band ? analyst_->errors(fit) : Errors();
    const Comparison both = analyst_->compare(fit, has_band ? &errors : nullptr, true);
    const std::size_t count = both.places.size();
    for (std::size_t i = 0; i < both.y.size(); ++i) {
      cells[both.places[i % count] * observables + i / count] = cell(both, i);
    }
  });
}

CurveArray ReopenedFit::residuals() const {
  return at_data(
      [](const Comparison& both, std::size_t i) { return both.y[i] - both.model.values[i]; },
      false);
}

// Null if each curve has one value of its own.
const CurveArray* ReopenedFit::values_for(std::size_t variable,
                                          std::span<const NewVariable> variables) const {
  const Model& model = setup_.model;
  const std::size_t column = model.variables()[variable];
  for (const NewVariable& given : variables) {
    if (readers::find_column(model.columns(), given.name) != column) continue;
    const bool is_of_knots = std::ranges::count(model.knots(), static_cast<int>(variable)) > 0;
    const std::vector<double>& x = given.values.numbers;
    const std::size_t points = given.values.shape.empty() ? 1 : given.values.shape.back();
    for (std::size_t i = 1; is_of_knots && i < x.size(); ++i) {
      if (i % points != 0 && !(x[i] > x[i - 1]))
        refuse("predict", "{} must rise for interp", excerpt(given.name));
    }
    return &given.values;
  }
  const bool is_held = model.equations() && variable > 0 &&
                       std::cmp_not_equal(variable, model.equations()->roles().experiment);
  for (const CurveFit& fit : fits_) {
    if (is_held || std::isnan(fit.cost) || !std::isnan(constant_in(fit, variable))) continue;
    refuse("predict", "the formula needs values of {}", excerpt(model.columns()[column]));
  }
  return nullptr;
}

CurveArray ReopenedFit::predict(std::span<const NewVariable> variables, bool gives_band) const {
  const auto wanted = gives_band ? &Prediction::half_widths : &Prediction::values;
  if (variables.empty()) {
    return at_data([&](const Comparison& both, std::size_t i) { return (both.model.*wanted)[i]; },
                   gives_band);
  }
  const std::size_t points = points_in(variables, fits_.size());
  std::vector<const CurveArray*> given(setup_.model.variables_of_formula());
  for (std::size_t k = 0; k < given.size(); ++k) given[k] = values_for(k, variables);
  const bool has_equations = setup_.model.equations() != nullptr;
  const Predictor predictor(setup_, points + (has_equations ? setup_.layout.terms : 0), gives_band);
  const std::size_t observables = setup_.options.y.size();
  return for_each_curve(shape_for(points), [&](const CurveFit& fit, std::span<double> cells) {
    std::vector<std::vector<double>> own(given.size());
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (has_equations && k > 0 && given[k] == nullptr) continue;
      own[k].assign(points, given[k] == nullptr ? constant_in(fit, k) : 0);
      if (given[k] == nullptr) continue;
      const auto& [shape, numbers] = *given[k];
      const std::size_t length = shape.empty() ? 1 : shape.back();
      const std::size_t first = fit.curve * length % numbers.size();
      for (std::size_t i = 0; i < points; ++i) own[k][i] = numbers[first + i % length];
    }
    if (has_equations) add_own_rows(setup_.model, *samples_, fit.curve, own);
    const std::size_t all = has_equations ? own[0].size() : points;
    const Errors errors = gives_band ? analyst_->errors(fit) : Errors();
    const Prediction result =
        predictor.predict(fit.x, samples_->constants(setup_.layout, fit.curve), own, all,
                          gives_band ? &errors : nullptr);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      cells[i % points * observables + i / points] =
          (result.*wanted)[(i / points + 1) * all - points + i % points];
    }
  });
}

// An entry is empty wherever one of its two standard errors is.
CurveArray ReopenedFit::covariance() const {
  const Model& model = setup_.model;
  const std::vector<std::string> names = element_names(model);
  std::vector<std::size_t> free;
  std::vector<std::span<const double>> standard_errors;
  for (std::size_t e = 0; e < names.size(); ++e) {
    if (model.space().elements()[e].axis < 0) continue;
    free.push_back(e);
    standard_errors.push_back(rows_.numbers(names[e] + "_sd"));
  }
  const std::size_t size = free.size();
  const ElementValues values(model, ElementValues::Kind::with_gradients);
  return for_each_curve({size, size}, [&](const CurveFit& fit, std::span<double> cells) {
    const std::vector<double> slopes =
        values.at(fit.x.data(), samples_->constants(setup_.layout, fit.curve).data());
    const std::vector<double> root = analyst_->errors(fit).root;
    std::vector<double> rows(size * size);
    for (std::size_t i = 0; i < size; ++i) {
      const std::size_t own = model.coordinate_of(model.space().elements()[free[i]].axis);
      const double slope = std::isnan(standard_errors[i][fit.curve])
                               ? not_a_number()
                               : slopes[free[i] * (size + 1) + own];
      for (std::size_t j = 0; j < size; ++j) rows[i * size + j] = slope * root[own * size + j];
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const double* one = &rows[i / size * size];
      cells[i] = std::inner_product(one, one + size, &rows[i % size * size], 0.0);
    }
  });
}

void ReopenedFit::tell(const CurveListener& listener) const {
  if (!fits_.empty()) listener({rows_, fits_, *analyst_});
}

}  // namespace swarmfit::fit
