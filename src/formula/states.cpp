// Finds a formula's states, and translates their equations.
#include "formula/states.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "formula/scope.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::formula {

States states_of(const Formula& formula) {
  constexpr std::size_t kMostStates = 200;
  States states;
  const Block nodes = parse(formula);
  for (const SyntaxNode& node : nodes) {
    if (node.kind != SyntaxNode::Kind::equation) continue;
    if (std::ranges::count(states.names, node.text) > 0)
      refuse(formula, node.place, "this state already has an equation");
    if (states.names.size() == kMostStates)
      refuse(formula, node.place, fmt::format("there may be up to {} states", kMostStates));
    states.names.emplace_back(node.text);
  }
  std::set<std::string_view> started;
  for (const SyntaxNode& node : nodes) {
    if (node.kind != SyntaxNode::Kind::initial) continue;
    if (std::ranges::count(states.names, node.text) == 0) {
      refuse(formula, node.place,
             fmt::format("this state has no equation; add a line {}' = ...", excerpt(node.text)));
    }
    if (!started.empty() && node.value != states.start) {
      refuse(formula, node.place,
             fmt::format("the other states start at the time {}", states.start));
    }
    if (!started.insert(node.text).second)
      refuse(formula, node.place, "this state already has an initial value");
    states.start = node.value;
  }
  return states;
}

void Scope::define_states(const States& states, std::span<const Expr> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    // The equation says so if the name is taken.
    if (names_.emplace(states.names[i], Value::number(values[i])).second)
      equations_[states.names[i]] = {values[i], {}, {}};
  }
}

void Scope::add_equation(const SyntaxNode& node, const Operand& value) {
  const auto state = equations_.find(node.text);
  if (state == equations_.end()) {
    require_unused(node.text);
    throw FormulaError("differential equations belong in the formula of a fit or of one minimum");
  }
  const Value& number = value.real("an equation");
  if (number.shape().size() != 1) {
    throw FormulaError(
        fmt::format("a state is one number, and this gives {}", number.shape().size()));
  }
  if (node.kind == SyntaxNode::Kind::equation) {
    state->second.rate = number.element(0);
    return;
  }
  const NodeId initial = (state->second.initial = number.element(0)).id;
  const std::vector<NodeId> used = graph_.sources({&initial, 1});
  for (const auto& [name, other] : equations_) {
    if (std::ranges::binary_search(used, other.state.id) && !other.state.is_constant()) {
      throw FormulaError(fmt::format("an initial value cannot use the state {}", excerpt(name)));
    }
  }
}

Operand Scope::state_at(std::string_view name, std::span<const Operand> arguments) {
  if (!external_.state_at) {
    throw FormulaError(fmt::format(
        "a fit reads a state at each row's time, as just {0}; to multiply, write {0}*(...)",
        excerpt(name)));
  }
  if (arguments.size() != 1) throw FormulaError("a state takes one argument, which is the time");
  const Value times = arguments[0].real("a time");
  std::vector<Expr> values;
  for (int i = 0; i < times.shape().size(); ++i) {
    const auto time = graph_.known(times.element(i));
    if (!time) throw FormulaError("this time must be a number, which no parameter changes");
    values.push_back(external_.state_at(name, time->front()));
  }
  return times.rank() == 0 ? Value::number(values[0]) : Value::list(std::move(values));
}

}  // namespace swarmfit::formula
