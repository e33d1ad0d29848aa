#include "apps/fit/analysis/parameter_maps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/heat_map.hpp"
#include "report/run_report.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kMostCellsAcross = 128;
constexpr std::size_t kMostMaps = 12;
constexpr int kFigureWidth = 310;
constexpr double kGap = 9;

std::vector<std::size_t> long_axes(const Grid& grid) {
  std::vector<std::size_t> shape = grid.shape;
  std::erase(shape, 1);
  return shape;
}

// A few wild fits must not take all the colours.
Range usual_range(std::vector<double> cells) {
  std::erase_if(cells, [](double cell) { return !std::isfinite(cell); });
  if (cells.empty()) return {};
  std::ranges::sort(cells);
  const std::size_t wild = cells.size() / 50;
  return {cells[wild], cells[cells.size() - 1 - wild]};
}

}  // namespace

bool ParameterMaps::suits(const Grid& grid) { return long_axes(grid).size() >= 2; }

ParameterMaps::ParameterMaps(Grid grid, const Table& columns)
    : grid_(std::move(grid)),
      height_(long_axes(grid_).end()[-2]),
      width_(long_axes(grid_).back()),
      bin_((std::max(height_, width_) - 1) / kMostCellsAcross + 1),
      columns_((width_ - 1) / bin_ + 1) {
  for (const std::size_t length : grid_.shape) slices_ *= length;
  slices_ /= height_ * width_;
  slice_ = grid_.cells ? (*grid_.cells)[grid_.cells->size() / 2] / (height_ * width_) : slices_ / 2;
  const std::vector<double> empty(((height_ - 1) / bin_ + 1) * columns_);
  const std::vector<Column>& all = columns.columns();
  for (std::size_t i = 1; i < all.size() && maps_.size() + 1 < kMostMaps; ++i) {
    if (all[i].kind == ColumnKind::standard_error) maps_.push_back({all[i - 1].name, empty, empty});
  }
  maps_.push_back({"cost", empty, empty});
}

void ParameterMaps::add(const Table& rows, std::size_t first) {
  for (Map& map : maps_) {
    const std::span<const double> values = rows.numbers(map.name);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const std::size_t pixel = grid_.cell_of(first + row);
      if (pixel / (height_ * width_) != slice_ || std::isnan(values[row])) continue;
      const std::size_t cell = pixel / width_ % height_ / bin_ * columns_ + pixel % width_ / bin_;
      map.sums[cell] += values[row];
      ++map.counts[cell];
    }
  }
}

void ParameterMaps::show(report::HtmlPage& page) const {
  constexpr double kWidth = kFigureWidth - 2 * kGap;
  const double height =
      kWidth * std::clamp(static_cast<double>(height_) / static_cast<double>(width_), 0.1, 2.0);
  constexpr double kRounding = 1e-12;
  std::vector<report::Figure> figures;
  std::string level;
  for (const Map& map : maps_) {
    const std::string title = report::shortened(map.name);
    report::HeatMap means{title, map.sums, columns_, {}};
    std::ranges::transform(map.sums, map.counts, means.cells.begin(), std::divides());
    means.scale = usual_range(means.cells);
    if (means.scale.width() <= kRounding * std::abs(means.scale.upper)) {
      level += fmt::format(" {} is {:.5g} nearly everywhere.", title, means.scale.upper);
      continue;
    }
    figures.push_back({{report::svg_of(draw_heat_map(means, kGap, kWidth, height), kFigureWidth,
                                       height + report::kMapMargins)},
                       ""});
  }
  page.heading("Parameter maps");
  std::string text = fmt::format("Each map shows {} rows of {} pixels", height_, width_);
  if (slices_ > 1)
    text += fmt::format(", from slice {} of the {}, counted from 0", slice_, slices_);
  if (bin_ > 1) text += fmt::format(", as the means of squares of {0} by {0}", bin_);
  page.paragraph(text + ". The colours span all but the lowest and the highest 2% of its values." +
                 level);
  page.gallery(figures, kFigureWidth);
}

}  // namespace swarmfit::fit
