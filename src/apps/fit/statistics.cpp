#include "apps/fit/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "apps/fit/readers/curve_file.hpp"

namespace swarmfit::fit {
namespace {

double only_value(std::span<const double> cells) {
  double found = not_a_number();
  for (const double cell : cells) {
    if (std::isnan(found)) found = cell;
    if (!std::isnan(cell) && cell != found) return not_a_number();
  }
  return found;
}

}  // namespace

formula::ExternalNames ColumnStatistics::names(formula::Graph& graph,
                                               const std::vector<std::string>& columns) {
  const auto find = [this, &graph, &columns](std::string_view name) {
    std::optional<std::size_t> column = readers::find_column(columns, name);
    if (!column && name == "y" && has_one_y_) column = kFitted;
    if (!column) return std::optional<formula::Expr>();
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return !entry.body && entry.column == *column; });
    const auto place = static_cast<int>(found - entries_.begin());
    if (found == entries_.end()) entries_.push_back({Kind::only, *column, {}, {}});
    return std::optional(graph.load(Op::shared, place));
  };
  const auto call = [this](std::string_view name, std::span<const formula::Operand> arguments) {
    const bool is_of_a_number =
        arguments.size() == 1 && !arguments[0].im && arguments[0].re.rank() == 0;
    return is_of_a_number ? over_points(name, arguments[0].re.node()) : std::nullopt;
  };
  return {find, columns, [](formula::Expr, int) { return true; }, call};
}

std::optional<formula::Expr> ColumnStatistics::over_points(std::string_view name,
                                                           formula::Expr body) {
  if (name != "min" && name != "max" && name != "mean") return std::nullopt;
  Entry entry{.kind = name == "min" ? Kind::min : Kind::max, .body = {}, .inputs = {}};
  if (name == "mean") entry.kind = Kind::mean;
  bool has_parameters = false;
  for (const formula::Node& node :
       entry.body.emplace(*body.graph, std::array{formula::Output{body.id}}).nodes) {
    has_parameters = has_parameters || node.op == Op::coordinate || node.op == Op::row;
    if (node.op == Op::shared && !entries_[node.offset].body) entry.inputs.push_back(node.offset);
  }
  if (entry.inputs.empty()) return std::nullopt;
  if (has_parameters) {
    throw formula::FormulaError(std::string(name) +
                                " over a curve takes columns, and no parameter");
  }
  entries_.push_back(std::move(entry));
  return body.graph->load(Op::shared, static_cast<int>(entries_.size()) - 1);
}

std::vector<std::size_t> ColumnStatistics::columns() const {
  std::vector<std::size_t> used;
  for (const Entry& entry : entries_) {
    if (!entry.body && entry.column != kFitted) used.push_back(entry.column);
  }
  return used;
}

void ColumnStatistics::compute(
    const std::function<std::span<const double>(std::size_t column)>& cells,
    std::span<const std::size_t> points, std::span<double> results) const {
  for (std::size_t k = 0; k < entries_.size(); ++k) {
    const Entry& entry = entries_[k];
    if (!entry.body) {
      results[k] = only_value(cells(entry.column));
      continue;
    }
    std::vector<double> at_point(results.begin(), results.end());
    std::vector<std::span<const double>> inputs(entry.inputs.size());
    std::ranges::transform(entry.inputs, inputs.begin(),
                           [&](int input) { return cells(entries_[input].column); });
    Range range{not_a_number(), not_a_number()};
    double sum = 0;
    double count = 0;
    for (const std::size_t point : points) {
      double value = inputs[0][point];
      if (entry.body->nodes.size() > 1) {
        for (std::size_t i = 0; i < inputs.size(); ++i)
          at_point[entry.inputs[i]] = inputs[i][point];
        value = 0;
        formula::interpret<double>(*entry.body, {nullptr, at_point.data()}, &value);
      }
      if (std::isnan(value)) continue;
      range = {lesser(range.lower, value), greater(range.upper, value)};
      sum += value;
      ++count;
    }
    results[k] = entry.kind == Kind::min ? range.lower : range.upper;
    if (entry.kind == Kind::mean) results[k] = sum / count;
  }
}

}  // namespace swarmfit::fit
