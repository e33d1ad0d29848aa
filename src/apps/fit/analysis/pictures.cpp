#include "apps/fit/analysis/pictures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/median.hpp"

namespace swarmfit::fit {
namespace {

constexpr int kStepsOfALine = 400;

// A model that spans the curve is drawn along the first variable that runs through it in order.
std::vector<std::size_t> drawn_variables(const Model& model, const Comparison& both) {
  if (model.equations() && model.equations()->roles().experiment == 0) return {0};
  std::vector<std::size_t> varying;
  for (std::size_t k = 0; k < model.variables_of_formula(); ++k) {
    const std::vector<double>& x = both.variables[k];
    const auto [least, most] = std::ranges::minmax(x);
    if (least == most) continue;
    const bool is_in_order = std::ranges::adjacent_find(x, std::greater_equal()) == x.end() ||
                             std::ranges::adjacent_find(x, std::less_equal()) == x.end();
    if (model.spans_curve() && is_in_order) return {k};
    varying.push_back(k);
  }
  return varying;
}

std::vector<double> fine_grid(std::span<const double> x) {
  const auto [least, most] = std::ranges::minmax(x);
  const double lowest = least_on_log_axis(x);
  std::vector<double> grid;
  if (lowest > least) grid.push_back(0);
  for (int step = 0; step <= kStepsOfALine; ++step) {
    const double share = static_cast<double>(step) / kStepsOfALine;
    grid.push_back(lowest > 0 ? lowest * std::pow(most / lowest, share)
                              : std::lerp(least, most, share));
  }
  return grid;
}

void add_lines(const Analyst& analyst, const CurveFit& fit, const Comparison& both,
               std::size_t along, std::span<CurvePicture> pictures) {
  std::vector<std::vector<double>> variables = both.variables;
  if (!analyst.setup().model.spans_curve()) {
    const std::vector<double> grid = fine_grid(variables[along]);
    for (std::vector<double>& variable : variables)
      variable.assign(grid.size(), double{variable[0]});
    variables[along] = grid;
  }
  // Differential equations are drawn between their points too.
  std::size_t first = 0;
  const Model& model = analyst.setup().model;
  if (model.equations() && model.equations()->roles().experiment == 0) {
    std::vector<double> times = variables[0];
    std::erase_if(times, [&](double time) { return std::isinf(time); });
    times.push_back(model.equations()->roles().start);
    first = variables[0].size();
    variables.assign(variables.size(), {});
    variables[0] = fine_grid(times);
    add_own_rows(model, *fit.samples, fit.curve, variables);
  }
  const std::vector<double>& x = variables[along];
  const Errors errors = analyst.errors(fit);
  const Prediction line =
      first == 0 ? analyst.predict(fit, variables, x.size(), &errors)
                 : Predictor(analyst.setup(), x.size(), true)
                       .predict(fit.x, fit.samples->constants(analyst.setup().layout, fit.curve),
                                variables, x.size(), &errors);
  std::vector<std::size_t> order(x.size() - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{x[i], i}; });
  for (std::size_t k = 0; k < pictures.size(); ++k) {
    for (const std::size_t i : order) {
      pictures[k].line_x.push_back(x[i]);
      pictures[k].line_y.push_back(line.values[k * x.size() + i]);
      pictures[k].line_band.push_back(line.half_widths[k * x.size() + i]);
    }
  }
}

}  // namespace

double least_on_log_axis(std::span<const double> values) {
  constexpr Range kSpans{100, 1e15};
  constexpr double kCrowdedShare = 0.15;
  constexpr std::size_t kFewestValues = 4;
  std::vector<double> positive(values.begin(), values.end());
  std::erase(positive, 0);
  if (positive.size() < std::max(kFewestValues, values.size() / 2)) return 0;
  const auto [least, most] = std::ranges::minmax(positive);
  const bool spans = least > 0 && most >= kSpans.lower * least && most <= kSpans.upper * least;
  return spans && median_in_place(positive) < kCrowdedShare * most ? least : 0;
}

std::vector<CurvePicture> pictures_of(const Analyst& analyst, const CurveFit& fit) {
  const Setup& setup = analyst.setup();
  const Comparison both = analyst.compare(fit);
  const std::vector<std::size_t> drawn = drawn_variables(setup.model, both);
  const std::size_t count = both.places.size();
  std::vector<CurvePicture> pictures(setup.options.y.size());
  for (std::size_t k = 0; k < pictures.size(); ++k) {
    CurvePicture& picture = pictures[k];
    picture.y_name = setup.options.y[k].text;
    picture.variables.resize(drawn.size());
    for (const std::size_t v : drawn) {
      picture.variable_names.push_back(setup.model.columns()[setup.model.variables()[v]]);
    }
    for (std::size_t i = 0, place = k * count; i < count; ++i, ++place) {
      if (std::isnan(both.y[place])) continue;
      picture.y.push_back(both.y[place]);
      picture.fitted.push_back(both.model.values[place]);
      if (!setup.options.sigma.empty()) picture.sigma.push_back(both.model.sigmas[place]);
      for (std::size_t v = 0; v < drawn.size(); ++v) {
        picture.variables[v].push_back(both.variables[drawn[v]][i]);
      }
    }
  }
  if (drawn.size() == 1) add_lines(analyst, fit, both, drawn[0], pictures);
  return pictures;
}

}  // namespace swarmfit::fit
