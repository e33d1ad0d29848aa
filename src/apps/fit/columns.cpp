// Looks up the names in a fit's formulas among the columns of its data.
#include "apps/fit/columns.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "apps/fit/options.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "base/text.hpp"
#include "formula/states.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::fit {

formula::ExternalNames column_names_for(const std::vector<std::string>& columns,
                                        std::vector<std::size_t>& used,
                                        std::function<formula::Expr(int)> node) {
  const auto find = [&columns, &used, node = std::move(node)](std::string_view name) {
    const std::optional<std::size_t> column = readers::find_column(columns, name);
    if (!column) return std::optional<formula::Expr>();
    if (std::ranges::count(used, *column) == 0) used.push_back(*column);
    return std::optional(node(static_cast<int>(std::ranges::find(used, *column) - used.begin())));
  };
  const auto is_of_columns = [](formula::Expr index, int /*size*/) {
    return std::ranges::none_of(index.graph->sources({&index.id, 1}), [&](formula::NodeId id) {
      return (*index.graph)[id].op == Op::coordinate;
    });
  };
  return {find, columns, is_of_columns};
}

Quantity::Quantity(const formula::Formula& formula, const std::vector<std::string>& columns) {
  if (const std::optional<std::size_t> column = readers::find_column(columns, trim(formula.text))) {
    inputs = {*column};
    return;
  }
  formula::Graph graph;
  // Vectors of one element, so that mean(y) is refused here as it is in the model.
  const auto node = [&](int k) { return graph.load(Op::row, k, 1); };
  const formula::Expr value =
      formula::Scope(graph, column_names_for(columns, inputs, node)).number(formula);
  if (std::ranges::any_of(graph.sources({&value.id, 1}),
                          [&](formula::NodeId id) { return spans_curve(graph[id].op); })) {
    throw InputError(formula.origin + ": only the model can see a whole curve, as cumsum does");
  }
  program.emplace(graph, std::array{formula::Output{value.id, 0, value.length()}});
}

bool is_quantity(const formula::Formula& formula, const std::vector<std::string>& columns) {
  if (readers::find_column(columns, trim(formula.text))) return true;
  return std::ranges::all_of(
      formula::free_names(formula::parse(formula)), [&](std::string_view name) {
        return name == "pi" || name == "π" || name == "e" || readers::find_column(columns, name);
      });
}

std::string hidden_constant(const FitOptions& options, const std::vector<std::string>& columns) {
  const formula::Block nodes = formula::parse(options.formula);
  const auto is_hidden = [&](const formula::SyntaxNode& node, std::string_view name) {
    return node.kind == formula::SyntaxNode::Kind::name && node.text == name &&
           readers::find_column(columns, name) &&
           std::ranges::count(formula::free_names(nodes), name) > 0 &&
           std::ranges::count(options.parameters, name, &formula::Parameter::name) == 0;
  };
  for (const formula::SyntaxNode& node : nodes) {
    if (is_hidden(node, "pi")) return "pi";
    // A column called e is often an energy, which a formula may well square.
    const bool is_power = node.kind == formula::SyntaxNode::Kind::call && node.text == "^";
    if (is_power && is_hidden(nodes[node.parts[0]], "e") &&
        nodes[node.parts[1]].kind != formula::SyntaxNode::Kind::number) {
      return "e";
    }
  }
  return {};
}

ColumnHints column_hints(const FitOptions& options) {
  std::vector<std::string> hints;
  const auto add_names = [&](const formula::Formula& formula) {
    for (const std::string_view name : formula::free_names(formula::parse(formula))) {
      if (name != "pi" && std::ranges::count(hints, name) == 0 &&
          std::ranges::count(options.parameters, name, &formula::Parameter::name) == 0) {
        hints.emplace_back(name);
      }
    }
  };
  add_names(options.formula);
  const bool has_states = !formula::states_of(options.formula).names.empty();
  const std::string time = has_states ? options.time_column().text : "";
  if (has_states && std::ranges::count(hints, time) == 0) hints.push_back(time);
  const std::vector<std::string> variables = hints;
  std::vector<formula::Formula> quantities = options.y;
  quantities.insert(quantities.end(), options.sigma.begin(), options.sigma.end());
  for (const auto& key :
       {options.weights, options.where, options.log_jacobian, options.experiments}) {
    if (key) quantities.push_back(*key);
  }
  for (const Dosing& dose : options.doses) {
    for (const auto& part : {std::optional(dose.amount), dose.rate, dose.lag}) {
      if (part) add_names(*part);
    }
  }
  for (const formula::Formula& quantity : quantities) {
    try {
      add_names(quantity);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it may be a column's whole name
    }
    if (std::ranges::count(hints, quantity.text) == 0) hints.push_back(quantity.text);
  }
  for (const formula::Parameter& parameter : options.parameters) {
    if (!parameter.from_data) continue;
    const auto& [min, max, start] = *parameter.from_data;
    for (const auto* bounds : {&min, &max, &start}) std::ranges::for_each(*bounds, add_names);
  }
  for (const Derived& derived : options.derived) add_names(derived.formula);
  return {hints, variables, options.y.empty(), time};
}

}  // namespace swarmfit::fit
