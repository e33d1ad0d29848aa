#include "apps/minimize/each/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace swarmfit::each {
namespace {

// The first few rows of one kind, below their header.
struct RowList {
  static constexpr std::size_t kMostRows = 20;
  // A wide row shows only its two ends.
  static constexpr std::size_t kCellsAtAnEnd = 7;

  TextRows rows;

  void add(const Table& block, std::size_t row) {
    if (rows.size() > kMostRows) return;
    const std::vector<Column>& columns = block.columns();
    std::vector<std::string> header;
    std::vector<std::string> cells;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (i >= kCellsAtAnEnd && i + kCellsAtAnEnd < columns.size()) continue;
      const Column& column = columns[i];
      header.push_back(column.name);
      if (column.is_text()) {
        cells.push_back(report::shortened(column.texts[row]));
      } else {
        const double value = column.numbers[row];
        cells.push_back(std::isnan(value) ? "-" : fmt::format("{:.6g}", value));
      }
    }
    if (rows.empty()) rows.push_back(std::move(header));
    rows.push_back(std::move(cells));
  }

  void show(report::HtmlPage& page, std::string_view heading) const {
    if (rows.empty()) return;
    page.heading(heading);
    page.table(rows, 2);
  }
};

}  // namespace

std::function<void(const Table&)> list_rows_in(report::RunReport& report) {
  const auto solved = std::make_shared<RowList>();
  const auto unsolved = std::make_shared<RowList>();
  report.set_details([=](report::HtmlPage& page) {
    unsolved->show(page, "The first rows that were not solved");
    solved->show(page, "The first rows that were solved");
  });
  return [=](const Table& block) {
    const std::span<const double> costs = block.numbers("cost");
    for (std::size_t row = 0; row < block.rows(); ++row) {
      (std::isnan(costs[row]) ? unsolved : solved)->add(block, row);
    }
  };
}

}  // namespace swarmfit::each
