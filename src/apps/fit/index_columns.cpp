// An index takes few values, so it is computed once for each that the columns have.
#include "apps/fit/index_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::fit {
namespace {

void check_index(const ColumnIndex& index, const Model& model, const Samples& samples) {
  std::vector<int> variables;
  for (const formula::Node& node : index.program.nodes) {
    if (node.op == Op::row) variables.push_back(node.offset);
  }
  std::set<std::vector<double>> checked;
  std::vector<double> row(model.variables().size());
  std::vector<std::size_t> points;
  for (std::size_t curve = samples.first(); curve < samples.end(); ++curve) {
    if (samples.summary(curve).status != Status::ok) continue;
    samples.find_points(curve, points);
    for (const std::size_t point : points) {
      for (const int k : variables) row[k] = samples.variable(k, curve)[point];
      if (!checked.insert(row).second) continue;
      double value = 0;
      formula::interpret<double>(index.program, {nullptr, nullptr, row.data()}, &value);
      if (value >= 0 && value < index.size && value == std::floor(value)) continue;
      std::vector<std::string> cells;
      cells.reserve(variables.size());
      for (const int k : variables) {
        cells.push_back(
            fmt::format("{} = {}", excerpt(model.columns()[model.variables()[k]]), row[k]));
      }
      throw InputError(fmt::format(
          "{}: an index is {} where curve {} has {}; it must be a whole number from 0 to {}",
          model.options().formula.origin, value, excerpt(samples.id(curve)), fmt::join(cells, ", "),
          index.size - 1));
    }
  }
}

}  // namespace

void check_indices(const Model& model, const Dataset& dataset) {
  for (const ColumnIndex& index : model.indices()) {
    dataset.scan([&](const Samples& samples) {
      check_index(index, model, samples);
      return true;
    });
  }
}

}  // namespace swarmfit::fit
