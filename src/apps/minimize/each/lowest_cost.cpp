#include "apps/minimize/each/lowest_cost.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace swarmfit::each {
namespace {

// The signs that a node's value may have.
struct Signs {
  bool negative = true;
  bool positive = true;
};
constexpr Signs kNeverNegative{false, true};

Signs signs_of(double x) { return {x < 0, x > 0}; }
Signs opposite(Signs a) { return {a.positive, a.negative}; }
Signs either(Signs a, Signs b) { return {a.negative || b.negative, a.positive || b.positive}; }
Signs times(Signs a, Signs b) {
  return {(a.negative && b.positive) || (a.positive && b.negative),
          (a.positive && b.positive) || (a.negative && b.negative)};
}

Signs signs_of(formula::Graph& graph, const formula::Node& node, const std::vector<Signs>& known) {
  const auto operand = [&](int which) { return known[node.operands.at(which)]; };
  const auto product = [&] {
    return node.operands[0] == node.operands[1] ? kNeverNegative : times(operand(0), operand(1));
  };
  switch (node.op) {
    case Op::constant:
      return signs_of(node.value);
    case Op::table: {
      Signs all{false, false};
      for (const int i : graph.elements_of(node)) all = either(all, signs_of(graph.table()[i]));
      return all;
    }
    case Op::abs:
    case Op::sqrt:
      return kNeverNegative;
    case Op::pow: {
      const formula::Node& exponent = graph[node.operands[1]];
      const bool is_even = exponent.op == Op::constant && std::fmod(exponent.value, 2) == 0;
      return is_even || !operand(0).negative ? kNeverNegative : Signs{};
    }
    case Op::sum:
    case Op::stored:
      return operand(0);
    case Op::negate:
      return opposite(operand(0));
    case Op::add:
    case Op::min:
      return either(operand(0), operand(1));
    case Op::max:
      return {operand(0).negative && operand(1).negative, true};
    case Op::subtract:
      return either(operand(0), opposite(operand(1)));
    case Op::multiply:
    case Op::divide:
      return product();
    case Op::greatest:
      return node.size == 0 ? operand(0) : Signs{};
    default:
      return {};
  }
}

}  // namespace

double lowest_cost(formula::Expr cost) {
  formula::Graph& graph = *cost.graph;
  if (cost.is_constant()) return cost.node().value;
  std::vector<Signs> known(cost.id + 1);
  for (const formula::NodeId id : graph.sources({&cost.id, 1})) {
    known[id] = signs_of(graph, graph[id], known);
  }
  return known[cost.id].negative ? -infinity<double>() : 0;
}

}  // namespace swarmfit::each
