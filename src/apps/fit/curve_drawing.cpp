// Draws a curve's data, fit and residuals as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "apps/fit/report.hpp"
#include "base/text.hpp"

namespace swarmfit::fit {
namespace {

using Values = std::vector<double>;

constexpr std::size_t kMostDots = 1000;
constexpr std::size_t kMostBins = 40;
constexpr std::size_t kShades = 33;

// Where `value` lies from `low` to `high`, in `count` equal parts.
std::size_t part_of(double value, double low, double high, std::size_t count) {
  const double place = (value - low) / (high - low) * static_cast<double>(count);
  if (std::isnan(place)) return count / 2;
  return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(count - 1)));
}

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

report::Svg draw_charts(const CurvePicture& picture, const Values& x, const std::string& x_name,
                        const report::Series& fit) {
  const Values residuals = residuals_of(picture);
  report::Series data{.name = "observed", .points = {}, .scattered = true};
  report::Series misses{.name = "", .points = {}, .scattered = true};
  for (const std::size_t i : points_to_draw(x, residuals)) {
    data.points.push_back({x[i], picture.y[i]});
    misses.points.push_back({x[i], residuals[i]});
  }
  if (data.points.size() < x.size()) data.name += " (a sample, and the extremes)";
  const auto [low, high] = std::ranges::minmax(x);
  const report::Series zero{.name = "", .points = {{low, 0}, {high, 0}}};
  const report::ChartAxis across{excerpt(x_name)};
  const report::ChartAxis up{excerpt(picture.y_name)};
  const report::ChartAxis up_residuals{picture.sigma.empty() ? "residual" : "residual / sigma"};
  return {line_chart(across, up, {data, fit}, {kCurveWidth, 270}).markup +
          line_chart(across, up_residuals, {misses, zero}, {kCurveWidth, 170}).markup};
}

report::Svg draw_line(const CurvePicture& picture) {
  // Values far outside the data are left out, since a pole between two points would flatten the
  // rest.
  const auto [y_low, y_high] = std::ranges::minmax(picture.y);
  const auto [fit_low, fit_high] = std::ranges::minmax(picture.fitted);
  const double low = std::min(y_low, fit_low);
  const double high = std::max(y_high, fit_high);
  report::Series fit{.name = "fitted", .points = {}};
  const std::size_t step = picture.line_x.size() / (2 * kMostDots) + 1;
  for (std::size_t i = 0; i < picture.line_x.size(); i += step) {
    const double y = picture.line_y[i];
    if (y >= 2 * low - high && y <= 2 * high - low) fit.points.push_back({picture.line_x[i], y});
  }
  return draw_charts(picture, picture.variables[0], picture.variable_names[0], fit);
}

report::Svg draw_against_fitted(const CurvePicture& picture) {
  const auto [low, high] = std::ranges::minmax(picture.fitted);
  return draw_charts(picture, picture.fitted, "fitted", {"", {{low, low}, {high, high}}});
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

using Palette = std::array<std::array<double, 3>, 3>;
constexpr Palette kDarkToBright{{{30, 20, 80}, {35, 150, 140}, {250, 235, 70}}};
constexpr Palette kBlueToRed{{{40, 100, 180}, {245, 245, 245}, {200, 45, 40}}};

std::string colour_of(std::size_t shade, const Palette& palette) {
  const double place = 2.0 * static_cast<double>(shade) / (kShades - 1);
  const std::size_t stop = place < 1 ? 0 : 1;
  std::string colour = "#";
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double level = std::lerp(palette[stop][channel], palette[stop + 1][channel],
                                   place - static_cast<double>(stop));
    colour += fmt::format("{:02x}", static_cast<int>(level));
  }
  return colour;
}

constexpr double kMapGap = 9;
constexpr double kMapSide = (kCurveWidth - 4 * kMapGap) / 3;

std::string label(double x, double y, std::string_view text) {
  return fmt::format(R"(<text class="label" x="{}" y="{}" text-anchor="middle">{}</text>)", x, y,
                     report::escape_html(text));
}

struct Map {
  std::string_view title;
  Values means;  // of each cell, row after row; NaN in one without points
  Range scale;
  Palette palette;
};

std::string draw_map(const Map& map, std::size_t columns, std::size_t rows, double left) {
  const auto [low, high] = map.scale;
  std::array<std::string, kShades> paths;
  for (std::size_t cell = 0; cell < map.means.size(); ++cell) {
    if (std::isnan(map.means[cell])) continue;
    paths[part_of(map.means[cell], low, high, kShades)] +=
        fmt::format("M{} {}h1v1h-1z", cell % columns, cell / columns);
  }
  std::string markup = fmt::format(
      R"svg(<g shape-rendering="crispEdges" transform="matrix({} 0 0 {} {} 24)">)svg",
      kMapSide / static_cast<double>(columns), kMapSide / static_cast<double>(rows), left);
  for (std::size_t shade = 0; shade < kShades; ++shade) {
    if (paths[shade].empty()) continue;
    markup +=
        fmt::format(R"(<path fill="{}" d="{}"/>)", colour_of(shade, map.palette), paths[shade]);
  }
  return markup + "</g>\n" + label(left + kMapSide / 2, 16, map.title) +
         label(left + kMapSide / 2, kMapSide + 40, fmt::format("{:.4g} to {:.4g}", low, high));
}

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
  for (const Map& map : {Map{"observed", observed, scale, kDarkToBright},
                         Map{"fitted", fitted, scale, kDarkToBright},
                         Map{residual, residuals, {-miss, miss}, kBlueToRed}}) {
    markup += draw_map(map, across.count, down.count, left);
    left += kMapSide + kMapGap;
  }
  markup += label(kCurveWidth / 2.0, kMapSide + 58,
                  fmt::format("across: {}; down: {}", across.caption, down.caption));
  return {fmt::format(R"(<svg role="img" viewBox="0 0 {0} {1}" width="{0}" height="{1}">{2}</svg>)",
                      kCurveWidth, kMapSide + 66, markup)};
}

}  // namespace

report::Svg draw_curve(const CurvePicture& picture) {
  if (picture.y.empty()) return {};
  if (picture.variables.size() == 1) return draw_line(picture);
  return picture.variables.size() == 2 ? draw_maps(picture) : draw_against_fitted(picture);
}

}  // namespace swarmfit::fit
