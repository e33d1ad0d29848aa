// Grids of numbers as coloured cells, in SVG.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "portable/numeric/range.hpp"

namespace swarmfit::report {

struct HeatMap {
  std::string_view title;
  std::vector<double> cells;  // row after row; NaN is left blank
  std::size_t columns;
  Range scale;
  bool is_signed = false;  // from blue to red, and else from dark to bright
};

// The height that a map's title and its scale add.
inline constexpr double kMapMargins = 56;

// A part of an SVG, with the title above and the scale below.
std::string draw_heat_map(const HeatMap& map, double left, double width, double height);
std::string centred_label(double x, double y, std::string_view text);
// Around such parts.
std::string svg_of(const std::string& parts, double width, double height);

// Where `value` lies from `low` to `high`, in `count` equal parts.
std::size_t part_of(double value, double low, double high, std::size_t count);

}  // namespace swarmfit::report
