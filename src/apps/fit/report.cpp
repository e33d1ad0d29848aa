// Chooses the curves to draw, and writes their captions.
#include "apps/fit/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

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

}  // namespace

CurveListener draw_curves_into(report::RunReport& report) {
  report.describe_fits(
      "A residual is observed minus fitted, in sigmas where the job gives them. A pattern in the "
      "residuals is something that the formula lacks.",
      kCurveWidth);
  return [&report](const FittedCurves& curves) {
    // Drawing takes a pass over the curve. Starting with the worst spares drawing the others.
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < curves.misfits.size(); ++row) {
      if (report.is_among_worst(curves.misfits[row])) rows.push_back(row);
    }
    std::ranges::sort(rows, {},
                      [&](std::size_t row) { return std::pair(-curves.misfits[row], row); });
    for (const std::size_t row : rows) {
      const double misfit = curves.misfits[row];
      if (!report.is_among_worst(misfit)) break;
      report.add_fit(misfit,
                     {draw_curve(curves.picture(row)), caption_of(curves.rows, row, misfit)});
    }
  };
}

}  // namespace swarmfit::fit
