#include "apps/fit/analysis/curve_points.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::array kOfEachPoint{"observed", "fitted", "residual", "low", "high"};
constexpr long long kPointsInABlock = 1 << 16;

Table point_columns(const Setup& setup, std::size_t rows) {
  const Model& model = setup.model;
  const bool has_several = setup.options.observables() > 1;
  Table table(rows);
  table.add_texts("id");
  for (const std::size_t column :
       std::span(model.variables()).first(model.variables_of_formula())) {
    std::string name = model.columns()[column];
    while (table.has(name) || std::ranges::count(kOfEachPoint, name) > 0 ||
           (has_several && name == "observable")) {
      name += '_';
    }
    table.add_numbers(name);
  }
  for (const char* name : kOfEachPoint) table.add_numbers(name);
  if (has_several) table.add_texts("observable");
  return table;
}

void write_block(const Analyst& analyst, std::span<const CurveFit> fits,
                 std::span<const std::size_t> first_rows, ResultSink& sink) {
  const Setup& setup = analyst.setup();
  Table table = point_columns(setup, first_rows.back());
  const std::vector<std::span<double>> numbers = table.number_columns();
  const std::span<std::string> ids = table.text_column("id");
  const std::span<std::string> observables =
      setup.options.observables() > 1 ? table.text_column("observable") : std::span<std::string>();
  const auto add_curve = [&](const CurveFit& fit, std::size_t row) {
    const Errors errors = analyst.errors(fit);
    const Comparison both = analyst.compare(fit, &errors);
    const std::string id = fit.samples->id(fit.curve);
    for (std::size_t i = 0; i < both.y.size(); ++i) {
      if (std::isnan(both.y[i])) continue;
      ids[row] = id;
      auto column = numbers.begin();
      for (std::size_t k = 0; k < setup.model.variables_of_formula(); ++k) {
        (*column++)[row] = both.variables[k][i % both.places.size()];
      }
      const double fitted = both.model.values[i];
      const double half = both.model.half_widths[i];
      for (const double cell :
           {both.y[i], fitted, both.y[i] - fitted, fitted - half, fitted + half}) {
        (*column++)[row] = cell;
      }
      if (!observables.empty()) observables[row] = setup.options.y[i / both.places.size()].text;
      ++row;
    }
  };
  const double work = 3 * setup.plan.polish_work() * static_cast<double>(fits.size());
  in_parallel(fits.size(), threads_for(work, setup.plan.threads),
              [&](std::size_t from, std::size_t to) {
                for (std::size_t i = from; i < to; ++i) {
                  if (!std::isnan(fits[i].cost)) add_curve(fits[i], first_rows[i]);
                }
              });
  if (table.rows() > 0) sink.write(table);
}

}  // namespace

CurveListener write_points_to(ResultSink& sink, const Setup& setup) {
  sink.begin(point_columns(setup, 0));
  return [&sink](const FinishedCurves& curves) {
    for (std::span<const CurveFit> rest = curves.fits; !rest.empty();) {
      std::vector<std::size_t> first_rows{0};
      while (first_rows.size() <= rest.size() && first_rows.back() < kPointsInABlock) {
        const CurveFit& fit = rest[first_rows.size() - 1];
        const long long points = std::isnan(fit.cost) ? 0 : fit.samples->summary(fit.curve).points;
        first_rows.push_back(first_rows.back() + points);
      }
      write_block(curves.analyst, rest.first(first_rows.size() - 1), first_rows, sink);
      rest = rest.subspan(first_rows.size() - 1);
    }
  };
}

}  // namespace swarmfit::fit
