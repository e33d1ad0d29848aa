// An index takes few values, so it is computed once for each that the columns have.
#include "apps/fit/index_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::fit {

ColumnIndex::ColumnIndex(formula::Expr index, int size)
    : program(*index.graph, std::array{formula::Output{index.id, 0, index.length()}}), size(size) {
  for (const formula::Node& node : program.nodes) {
    if (node.op == Op::row) variables.push_back(node.offset);
  }
}

void check_index(const ColumnIndex& index, const Samples& samples,
                 const std::vector<std::string>& names, const std::string& origin) {
  std::set<std::vector<double>> checked;
  std::vector<double> row(names.size());
  std::vector<std::size_t> points;
  for (std::size_t curve = samples.first(); curve < samples.end(); ++curve) {
    if (samples.summary(curve).status != Status::ok) continue;
    samples.find_points(curve, points);
    for (const std::size_t point : points) {
      for (const int k : index.variables) row[k] = samples.variable(k, curve)[point];
      if (!checked.insert(row).second) continue;
      double value = 0;
      formula::interpret<double>(index.program, {nullptr, nullptr, row.data()}, &value);
      if (value >= 0 && value < index.size && value == std::floor(value)) continue;
      std::vector<std::string> cells;
      cells.reserve(index.variables.size());
      for (const int k : index.variables) {
        cells.push_back(fmt::format("{} = {}", excerpt(names[k]), row[k]));
      }
      throw InputError(fmt::format(
          "{}: an index is {} where curve {} has {}; it must be a whole number from 0 to {}",
          origin, value, excerpt(samples.id(curve)), fmt::join(cells, ", "), index.size - 1));
    }
  }
}

}  // namespace swarmfit::fit
