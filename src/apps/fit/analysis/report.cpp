// Chooses the curves to draw, and writes their captions.
#include "apps/fit/analysis/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "apps/fit/analysis/parameter_maps.hpp"
#include "apps/fit/analysis/pictures.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kParametersInACaption = 12;
constexpr std::string_view kUnbrokenSpace = "\u00A0";

std::string caption_of(const Table& results, std::size_t row, double misfit) {
  std::string caption =
      fmt::format("{}: {}, cost {:.5g}, {:.3g}% of the variance unexplained\n",
                  report::shortened(results.texts("id")[row]), results.texts("status")[row],
                  results.numbers("cost")[row], 100 * misfit);
  const std::vector<Column>& columns = results.columns();
  std::size_t shown = 0;
  for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
    if (columns[i + 1].kind != ColumnKind::standard_error) continue;
    if (shown > 0) caption += ", ";
    if (++shown > kParametersInACaption) return caption + "...";
    const auto [value, error] =
        formats::round_estimate(columns[i].numbers[row], columns[i + 1].numbers[row]);
    const std::string estimate =
        report::shortened(columns[i].name) + " = " + value + (error.empty() ? "" : ' ' + error);
    for (const char c : estimate) caption += c == ' ' ? kUnbrokenSpace : std::string_view(&c, 1);
  }
  return caption;
}

// The share of y's variance that the fit leaves unexplained. NaN if the curve is not solved.
double misfit_of(const Setup& setup, const CurveFit& fit) {
  const Summary& summary = fit.samples->summary(fit.curve);
  return setup.as_squares(fit.cost, static_cast<double>(summary.points)) /
         (summary.flat_cost + 1e6 * summary.rounding_cost + 1e-300);
}

// Drawing takes a pass over the curve. Starting with the worst spares drawing the others.
void draw_worst(const FinishedCurves& curves, report::RunReport& report) {
  std::vector<std::pair<double, std::size_t>> worst;
  for (std::size_t row = 0; row < curves.fits.size(); ++row) {
    const double misfit = misfit_of(curves.analyst.setup(), curves.fits[row]);
    if (report.is_among_worst(misfit)) worst.emplace_back(-misfit, row);
  }
  std::ranges::sort(worst);
  for (const auto& [negated, row] : worst) {
    if (!report.is_among_worst(-negated)) break;
    report::Svg svg;
    for (const CurvePicture& picture : pictures_of(curves.analyst, curves.fits[row])) {
      svg.markup += draw_curve(picture).markup;
    }
    report.add_fit(-negated, {svg, caption_of(curves.rows, row, -negated)});
  }
}

}  // namespace

CurveListener draw_curves_into(report::RunReport& report) {
  report.describe_fits(
      "A residual is observed minus fitted, in sigmas where the job gives them. A pattern in the "
      "residuals is something that the formula lacks. The band is that of the curve, and not of a "
      "new point.",
      kCurveWidth);
  return [&report, maps = std::shared_ptr<ParameterMaps>()](const FinishedCurves& curves) mutable {
    draw_worst(curves, report);
    const Grid& grid = curves.analyst.setup().grid;
    if (!maps && ParameterMaps::suits(grid)) {
      maps = std::make_shared<ParameterMaps>(grid, curves.rows);
      report.set_overview([maps](report::HtmlPage& page) { maps->show(page); });
    }
    if (maps) maps->add(curves.rows, curves.fits.front().curve);
  };
}

}  // namespace swarmfit::fit
