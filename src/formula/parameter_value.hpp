// Writes into the graph how a parameter's value follows from its coordinates.
#pragma once

#include <functional>
#include <optional>

#include "formula/problem.hpp"
#include "formula/value.hpp"

namespace swarmfit::formula {

// Where a row has the two ends of the first axis: see Relaxation.
struct RelaxedRow {
  int lower;
  int upper;
};

// Its free elements have the axes from `first_axis` on. Its bounds enter the graph as data.
Value parameter_value(Graph& graph, const Parameter& parameter, int first_axis,
                      const std::optional<RelaxedRow>& relaxed = {});

// Only whole numbers may index a vector, and only if their range fits it.
Value with_whole_ranges(const Parameter& parameter, const Value& value);

// With a node for each element. `coordinate` supplies each axis.
Value written_parameter_value(Graph& graph, const Parameter& parameter, int first_axis,
                              const std::function<Expr(int axis)>& coordinate);

}  // namespace swarmfit::formula
