// A table with a curve in each column or in each row, as plate readers and spectrometers write it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/fit/readers/curve_formats.hpp"
#include "apps/fit/readers/curve_groups.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "formats/cells.hpp"
#include "formats/times.hpp"

namespace swarmfit::fit::readers {
namespace {

// To the job it has the columns that the job names, and `value`. In the layout `rows` it also has
// the variable whose values head the columns.
class WideTable final : public CurveSource {
 public:
  WideTable(std::unique_ptr<TableSource> table, const CurveData& data, const ColumnHints& hints)
      : table_(std::move(table)),
        headings_(table_->columns()),
        is_by_rows_(data.layout == TableLayout::rows),
        has_ids_(!data.by.empty()) {
    std::vector<bool> is_named(headings_.size());
    for (const auto& names : {hints.names, data.by}) {
      for (const std::string& name : names) {
        const std::optional<std::size_t> column = find_column(headings_, name);
        if (column && !heading_number(name) && name != "value") is_named[*column] = true;
      }
    }
    for (std::size_t column = 0; column < headings_.size(); ++column) {
      const bool has_values = is_by_rows_
                                  ? heading_number(headings_[column]).has_value()
                                  : !headings_[column].empty() && table_->has_numbers(column);
      if (!is_named[column] && has_values) {
        wide_.push_back(column);
      } else {
        others_.push_back(column);
        names_.push_back(headings_[column]);
      }
    }
    if (wide_.empty()) {
      refuse(name(), "{}",
             is_by_rows_ ? "layout: rows needs numbers in the header, and it has none"
                         : "layout: columns needs a column of numbers that the formula "
                           "does not use");
    }
    if (is_by_rows_) add_variable(hints);
    names_.emplace_back("value");
  }

  [[nodiscard]] std::string name() const override { return table_->name(); }
  [[nodiscard]] std::vector<std::string> columns() const override { return names_; }
  [[nodiscard]] std::size_t expected_points() const override {
    return table_->expected_points() * wide_.size();
  }

  Curves read(const std::vector<std::size_t>& columns) override {
    std::vector<std::size_t> wanted = wide_;
    for (const std::size_t column : columns) {
      if (column < others_.size()) wanted.push_back(others_[column]);
    }
    table_cells_ = table_->read(wanted);
    require_memory(static_cast<double>(table_cells_.starts.back() * wide_.size() * sizeof(double)) *
                       static_cast<double>(columns.size() + 1),
                   name() + ": the curves");
    asked_ = columns;
    curves_.columns.resize(columns.size());
    for (std::size_t group = 0; group < table_cells_.count(); ++group) add_group(group);
    if (curves_.count() == 0) refuse(name(), "no column has any number");
    share_equal_columns(curves_);
    if (table_cells_.place) {
      curves_.place = [place = table_cells_.place, origins = origins_,
                       step = is_by_rows_ ? wide_.size() : 1](std::size_t curve,
                                                              std::size_t point) {
        return place(origins[curve].first, origins[curve].second + point / step);
      };
    }
    return std::move(curves_);
  }

 private:
  void add_variable(const ColumnHints& hints) {
    std::vector<std::string> unknown = hints.variables;
    std::erase_if(unknown, [&](const std::string& name) {
      return name == "e" || find_column(names_, name).has_value();
    });
    if (unknown.size() != 1) {
      refuse(name(),
             "with layout: rows, the header's numbers are the values of the formula's one unknown "
             "name, but it has {}",
             unknown.empty() ? "none" : excerpt(fmt::to_string(fmt::join(unknown, ", "))));
    }
    names_.push_back(unknown.front());
    for (const std::size_t column : wide_)
      variable_.push_back(heading_number(headings_[column]).value());
  }

  [[nodiscard]] std::span<const double> cells(std::size_t column, std::size_t group) const {
    return table_cells_.values(table_cells_.columns[column], group);
  }

  // The rows with one id. Without `by`, all rows are one group.
  void add_group(std::size_t group) {
    const std::size_t rows = table_cells_.points(group);
    const std::string id = has_ids_ ? table_cells_.id(group) : "";
    if (is_by_rows_) {
      for (std::size_t row = 0; row < rows; ++row) {
        if (row == 0 || !has_ids_) begin_curve(group, row, id);
        for (std::size_t k = 0; k < wide_.size(); ++k) add_point(group, row, k);
      }
      return;
    }
    for (std::size_t k = 0; k < wide_.size(); ++k) {
      if (std::ranges::all_of(cells(k, group), [](double y) { return std::isnan(y); })) continue;
      begin_curve(group, 0, (has_ids_ ? id + '/' : "") + headings_[wide_[k]]);
      for (std::size_t row = 0; row < rows; ++row) add_point(group, row, k);
    }
  }

  void begin_curve(std::size_t group, std::size_t row, std::string id) {
    if (has_ids_ || !is_by_rows_) curves_.ids.push_back(std::move(id));
    curves_.starts.push_back(curves_.starts.back());
    curves_.broken.push_back(table_cells_.broken[group]);
    origins_.emplace_back(group, row);
  }

  void add_point(std::size_t group, std::size_t row, std::size_t k) {
    std::size_t next_other = wide_.size();
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      double value = cells(asked_[i] < others_.size() ? next_other++ : k, group)[row];
      if (is_by_rows_ && asked_[i] == others_.size()) value = variable_[k];
      if (std::isinf(value)) curves_.broken.back() = 1;
      curves_.columns[i].values.push_back(std::isinf(value) ? formats::kMissing : value);
    }
    ++curves_.starts.back();
  }

  std::unique_ptr<TableSource> table_;
  std::vector<std::string> headings_;
  bool is_by_rows_;
  bool has_ids_;
  // Of the table's columns: those that hold the curves, and the rest.
  std::vector<std::size_t> wide_;
  std::vector<std::size_t> others_;
  std::vector<std::string> names_;
  std::vector<double> variable_;  // for each wide column

  std::vector<std::size_t> asked_;
  Curves table_cells_;  // the wide columns come first
  Curves curves_;
  std::vector<std::pair<std::size_t, std::size_t>> origins_;  // each curve's group and first row
};

}  // namespace

std::optional<double> heading_number(const std::string& heading) {
  const char mark = heading.find(',') == std::string::npos ? '.' : ',';
  const std::optional<double> number = formats::cell_number(heading, mark);
  if (!number) return formats::clock_seconds(heading);
  return std::isnan(*number) ? std::nullopt : number;
}

std::unique_ptr<CurveSource> open_wide_table(std::unique_ptr<TableSource> table,
                                             const CurveData& data, const ColumnHints& hints) {
  return std::make_unique<WideTable>(std::move(table), data, hints);
}

}  // namespace swarmfit::fit::readers
