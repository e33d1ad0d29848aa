// Draws a curve's data, fit and residuals as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "apps/fit/analysis/pictures.hpp"
#include "base/text.hpp"
#include "report/chart.hpp"
#include "report/heat_map.hpp"

namespace swarmfit::fit {
namespace {

using report::part_of;
using Values = std::vector<double>;

constexpr std::size_t kMostDots = 1000;
constexpr std::size_t kMostBins = 40;

// An axis that is logarithmic if its values ask for that. A zero then lies a little below the rest.
struct DataAxis {
  DataAxis(const Values& values, const std::string& name)
      : zero(least_on_log_axis(values) / 3), chart{excerpt(name), zero > 0} {
    if (zero > 0 && std::ranges::count(values, 0) > 0)
      chart.title += fmt::format(" (0 is at {:.2g})", zero);
  }

  double operator()(double value) const { return zero > 0 ? std::max(value, zero) : value; }

  double zero;
  report::ChartAxis chart;
};

Values residuals_of(const CurvePicture& picture) {
  Values residuals(picture.y.size());
  for (std::size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] =
        (picture.y[i] - picture.fitted[i]) / (picture.sigma.empty() ? 1 : picture.sigma[i]);
  }
  return residuals;
}

// A long curve is drawn as an even sample, plus the extremes of each stretch so that no outlier is
// lost.
std::set<std::size_t> points_to_draw(const Values& x, const Values& residuals) {
  constexpr std::size_t kStretches = kMostDots / 10;
  const std::size_t count = x.size();
  const std::size_t even = std::min(count, kMostDots - 2 * kStretches);
  std::set<std::size_t> chosen;
  for (std::size_t i = 0; i < even; ++i) chosen.insert(i * count / even);
  const auto [low, high] = std::ranges::minmax(x);
  std::vector<std::array<std::size_t, 2>> extremes(kStretches, {count, count});
  for (std::size_t i = 0; i < count; ++i) {
    auto& [least, most] = extremes[part_of(x[i], low, high, kStretches)];
    if (least == count || residuals[i] < residuals[least]) least = i;
    if (most == count || residuals[i] > residuals[most]) most = i;
  }
  for (const auto& pair : extremes) chosen.insert(pair.begin(), pair.end());
  chosen.erase(count);
  return chosen;
}

report::Svg draw_charts(const CurvePicture& picture, const Values& x, const DataAxis& across,
                        const DataAxis& up, std::vector<report::Series> fit) {
  const Values residuals = residuals_of(picture);
  report::Series data{.name = "observed", .points = {}, .scattered = true};
  report::Series misses{.name = "", .points = {}, .scattered = true};
  for (const std::size_t i : points_to_draw(x, residuals)) {
    data.points.push_back({across(x[i]), up(picture.y[i])});
    misses.points.push_back({across(x[i]), residuals[i]});
  }
  if (data.points.size() < x.size()) data.name += " (a sample)";
  fit.insert(fit.begin(), std::move(data));
  const auto [low, high] = std::ranges::minmax(x);
  const report::Series zero{.name = "", .points = {{across(low), 0}, {across(high), 0}}};
  const report::ChartAxis up_residuals{picture.sigma.empty() ? "residual" : "residual / sigma"};
  return {line_chart(across.chart, up.chart, fit, {kCurveWidth, 270}).markup +
          line_chart(across.chart, up_residuals, {misses, zero}, {kCurveWidth, 170}).markup};
}

report::Svg draw_line(const CurvePicture& picture) {
  // Values far outside the data are left out, since a pole between two points would flatten the
  // rest.
  const auto [y_low, y_high] = std::ranges::minmax(picture.y);
  const auto [fit_low, fit_high] = std::ranges::minmax(picture.fitted);
  const double low = std::min(y_low, fit_low);
  const double high = std::max(y_high, fit_high);
  const Range shown{2 * low - high, 2 * high - low};
  const Values& x = picture.variables[0];
  const DataAxis across(x, picture.variable_names[0]);
  const DataAxis up(picture.y, picture.y_name);
  const auto [first, last] = std::ranges::minmax(x);
  report::Series fit{.name = "fitted", .points = {}};
  report::Series band{.name = "95% band", .points = {}, .is_area = true};
  std::vector<report::ChartPoint> lower_edge;
  const std::size_t step = picture.line_x.size() / (2 * kMostDots) + 1;
  for (std::size_t i = 0; i < picture.line_x.size(); i += step) {
    const double y = picture.line_y[i];
    const double place = across(picture.line_x[i]);
    if (y != shown.clamp(y) || place < across(first) || place > last + 1e-9 * std::abs(last))
      continue;
    fit.points.push_back({place, up(y)});
    if (std::isnan(picture.line_band[i])) continue;
    band.points.push_back({place, up(shown.clamp(y + picture.line_band[i]))});
    lower_edge.push_back({place, up(shown.clamp(y - picture.line_band[i]))});
  }
  band.points.insert(band.points.end(), lower_edge.rbegin(), lower_edge.rend());
  if (band.points.empty()) band.name.clear();
  return draw_charts(picture, x, across, up, {fit, band});
}

report::Svg draw_against_fitted(const CurvePicture& picture) {
  const auto [low, high] = std::ranges::minmax(picture.fitted);
  const DataAxis up(picture.y, picture.y_name);
  DataAxis across = up;
  across.chart.title = "fitted";
  return draw_charts(picture, picture.fitted, across, up,
                     {{"", {{up(low), up(low)}, {up(high), up(high)}}}});
}

// A map's columns or rows: one for each value of a small grid, or else equal parts of the range.
struct MapAxis {
  MapAxis(const Values& values, const std::string& name) {
    const auto [low, high] = std::ranges::minmax(values);
    caption = fmt::format("{} from {:.4g} to {:.4g}", excerpt(name), low, high);
    std::set<double> distinct;
    for (std::size_t i = 0; i < values.size() && distinct.size() <= kMostBins; ++i) {
      distinct.insert(values[i]);
    }
    const Values grid(distinct.begin(), distinct.end());
    const bool is_grid = grid.size() <= kMostBins;
    // Scattered points would leave most of a fine grid empty.
    const auto side = static_cast<std::size_t>(std::sqrt(values.size()));
    count = is_grid ? grid.size() : std::min(side, kMostBins);
    for (const double value : values) {
      bins.push_back(is_grid ? std::ranges::lower_bound(grid, value) - grid.begin()
                             : part_of(value, low, high, count));
    }
  }

  std::string caption;
  std::size_t count = 0;
  std::vector<std::uint8_t> bins;  // of each value
};

constexpr double kMapGap = 9;
constexpr double kMapSide = (kCurveWidth - 4 * kMapGap) / 3;

report::Svg draw_maps(const CurvePicture& picture) {
  const std::size_t x = lowercase(picture.variable_names[0]) == "y" ? 1 : 0;
  const MapAxis across(picture.variables[x], picture.variable_names[x]);
  const MapAxis down(picture.variables[1 - x], picture.variable_names[1 - x]);
  const auto means = [&](const Values& values) {
    Values sums(across.count * down.count);
    Values counts(sums.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t cell = down.bins[i] * across.count + across.bins[i];
      sums[cell] += values[i];
      ++counts[cell];
    }
    std::ranges::transform(sums, counts, sums.begin(), std::divides{});
    return sums;
  };
  const Values observed = means(picture.y);
  const Values fitted = means(picture.fitted);
  const Values residuals = means(residuals_of(picture));
  Range scale{infinity<double>(), -infinity<double>()};
  double miss = 0;
  for (std::size_t cell = 0; cell < observed.size(); ++cell) {
    scale.lower = std::fmin(scale.lower, std::fmin(observed[cell], fitted[cell]));
    scale.upper = std::fmax(scale.upper, std::fmax(observed[cell], fitted[cell]));
    miss = std::fmax(miss, std::abs(residuals[cell]));
  }

  const char* residual = picture.sigma.empty() ? "residual" : "residual / sigma";
  std::string markup;
  double left = kMapGap;
  for (const report::HeatMap& map :
       {report::HeatMap{"observed", observed, across.count, scale},
        report::HeatMap{"fitted", fitted, across.count, scale},
        report::HeatMap{residual, residuals, across.count, {-miss, miss}, true}}) {
    markup += draw_heat_map(map, left, kMapSide, kMapSide);
    left += kMapSide + kMapGap;
  }
  const double bottom = kMapSide + report::kMapMargins;
  markup +=
      report::centred_label(kCurveWidth / 2.0, bottom + 12,
                            fmt::format("across: {}; down: {}", across.caption, down.caption));
  return {report::svg_of(markup, kCurveWidth, bottom + 20)};
}

}  // namespace

report::Svg draw_curve(const CurvePicture& picture) {
  if (picture.y.empty()) return {};
  if (picture.variables.size() == 1) return draw_line(picture);
  return picture.variables.size() == 2 ? draw_maps(picture) : draw_against_fitted(picture);
}

}  // namespace swarmfit::fit
