// All the cells of one shade are one path, which keeps the page small.
#include "report/heat_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html.hpp"

namespace swarmfit::report {
namespace {

constexpr std::size_t kShades = 33;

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

std::string cells_of(const HeatMap& map, double left, double top, double width, double height) {
  std::array<std::string, kShades> paths;
  for (std::size_t cell = 0; cell < map.cells.size(); ++cell) {
    if (std::isnan(map.cells[cell])) continue;
    paths[part_of(map.cells[cell], map.scale.lower, map.scale.upper, kShades)] +=
        fmt::format("M{} {}h1v1h-1z", cell % map.columns, cell / map.columns);
  }
  const std::size_t rows = map.cells.size() / map.columns;
  std::string markup = fmt::format(
      R"svg(<g shape-rendering="crispEdges" transform="matrix({} 0 0 {} {} {})">)svg",
      width / static_cast<double>(map.columns), height / static_cast<double>(rows), left, top);
  for (std::size_t shade = 0; shade < kShades; ++shade) {
    if (paths[shade].empty()) continue;
    markup +=
        fmt::format(R"(<path fill="{}" d="{}"/>)",
                    colour_of(shade, map.is_signed ? kBlueToRed : kDarkToBright), paths[shade]);
  }
  return markup + "</g>\n";
}

}  // namespace

std::size_t part_of(double value, double low, double high, std::size_t count) {
  const double place = (value - low) / (high - low) * static_cast<double>(count);
  if (std::isnan(place)) return count / 2;
  return static_cast<std::size_t>(std::clamp(place, 0.0, static_cast<double>(count - 1)));
}

std::string centred_label(double x, double y, std::string_view text) {
  return fmt::format(R"(<text class="label" x="{}" y="{}" text-anchor="middle">{}</text>)", x, y,
                     escape_html(text));
}

std::string svg_of(const std::string& parts, double width, double height) {
  return fmt::format(R"(<svg role="img" viewBox="0 0 {0} {1}" width="{0}" height="{1}">{2}</svg>)",
                     width, height, parts);
}

std::string draw_heat_map(const HeatMap& map, double left, double width, double height) {
  HeatMap bar{{}, {}, kShades, {0, kShades}, map.is_signed};
  for (std::size_t shade = 0; shade < kShades; ++shade)
    bar.cells.push_back(0.5 + static_cast<double>(shade));
  const double middle = left + width / 2;
  return centred_label(middle, 16, map.title) + cells_of(map, left, 24, width, height) +
         cells_of(bar, left, height + 29, width, 6) +
         centred_label(middle, height + 50,
                       fmt::format("{:.4g} to {:.4g}", map.scale.lower, map.scale.upper));
}

}  // namespace swarmfit::report
