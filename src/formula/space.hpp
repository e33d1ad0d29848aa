// Maps parameters of every kind (logarithmic, integer, periodic or listed) to coordinates in a box,
// since a search knows only boxes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formula/parameter_value.hpp"
#include "formula/problem.hpp"
#include "formula/scope.hpp"
#include "portable/models/status.hpp"
#include "problem/ladder.hpp"
#include "problem/table.hpp"

namespace swarmfit::formula {

// A parameter, or one element of a vector.
struct Element {
  int parameter;
  int index;
  int axis;  // negative if it is fixed
};

class Space {
 public:
  // `columns` are the result's other columns, which no parameter may be named after.
  // Throws InputError.
  Space(std::vector<Parameter> parameters, const Table& columns);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] const std::vector<Element>& elements() const { return elements_; }
  [[nodiscard]] const Parameter& parameter(const Element& e) const {
    return parameters_[e.parameter];
  }
  [[nodiscard]] std::string name(const Element& element) const;
  [[nodiscard]] Edges edges(const Element& element) const;
  // For each axis of an integer or a listed value.
  [[nodiscard]] std::vector<Ladder> ladders() const;

  // Defines the parameters in the scope. Returns nodes that hold the values of all elements, in
  // order. If `coordinate` is given it supplies each axis, and vectors are written out element by
  // element.
  std::vector<Expr> define(Graph& graph, Scope& scope,
                           const std::function<Expr(int axis)>& coordinate = {},
                           const std::optional<RelaxedRow>& relaxed = {}) const;

 private:
  std::vector<Parameter> parameters_;
  std::vector<Element> elements_;
  std::vector<Axis> axes_;
};

}  // namespace swarmfit::formula
