// Both functions walk the graph from its inputs, and follow the nodes that depend on a coefficient.
#include "apps/fit/linearity.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace swarmfit::fit {
namespace {

using formula::Expr;
using formula::NodeId;

// One part of a node that is linear in its operands' parts. a, b and c are those parts, or the
// whole operand where that is only a factor or a condition.
Expr combine(const formula::Node& node, Expr a, Expr b, Expr c) {
  const Op op = node.op;
  const auto or_zero = [&](Expr part) { return part ? part : like(a, 0); };
  switch (op) {
    case Op::add:
      if (a && b) return a + b;
      return a ? a : b;
    case Op::subtract:
      if (!b) return a;
      return a ? a - b : -b;
    case Op::negate:
      return a ? -a : a;
    case Op::choose:
      return b || c ? select(a, or_zero(b), or_zero(c)) : Expr{};
    case Op::convolve:
    case Op::cumsum:
    case Op::pick:
      return a && (b || op == Op::cumsum) ? a.graph->along_curve(op, node.step, a, b) : Expr{};
    default:
      return a && b ? apply(op, a, b) : Expr{};
  }
}

}  // namespace

bool is_linear(Expr model, std::span<const NodeId> coefficients) {
  const formula::Graph& graph = *model.graph;
  std::unordered_set<NodeId> linear(coefficients.begin(), coefficients.end());
  for (const NodeId id : graph.sources({&model.id, 1})) {
    const Op op = graph[id].op;
    const bool a = linear.contains(graph[id].operands[0]);
    const bool b = linear.contains(graph[id].operands[1]);
    if (!a && !b && !linear.contains(graph[id].operands[2])) continue;
    const bool stays = op == Op::add || op == Op::subtract || op == Op::negate ||
                       op == Op::cumsum || ((op == Op::multiply || op == Op::convolve) && a != b) ||
                       ((op == Op::divide || op == Op::pick) && !b) || (op == Op::choose && !a);
    if (!stays) return false;
    linear.insert(id);
  }
  return true;
}

std::vector<Expr> linear_parts(Expr model, std::span<const NodeId> coefficients) {
  formula::Graph& graph = *model.graph;
  const std::size_t rest = coefficients.size();
  std::unordered_map<NodeId, std::vector<Expr>> parts;
  for (std::size_t k = 0; k < rest; ++k) {
    parts[coefficients[k]].resize(rest + 1);
    parts[coefficients[k]][k] = graph.constant(1);
  }
  const auto part_of = [&](NodeId id, std::size_t k, bool is_factor) {
    if (parts.contains(id)) return parts[id][k];
    return is_factor || k == rest ? Expr{&graph, id} : Expr{};
  };
  for (const NodeId id : graph.sources({&model.id, 1})) {
    const formula::Node node = graph[id];
    if (std::ranges::none_of(node.inputs(), [&](NodeId input) { return parts.contains(input); })) {
      continue;
    }
    const bool scales = node.op == Op::multiply || node.op == Op::divide ||
                        node.op == Op::convolve || node.op == Op::pick;
    std::vector<Expr> own(rest + 1);
    for (std::size_t k = 0; k <= rest; ++k) {
      own[k] = combine(node, part_of(node.operands[0], k, scales || node.op == Op::choose),
                       part_of(node.operands[1], k, scales), part_of(node.operands[2], k, false));
    }
    parts[id] = own;
  }
  std::vector<Expr> result(rest + 1);
  for (std::size_t k = 0; k <= rest; ++k) result[k] = part_of(model.id, k, false);
  return result;
}

}  // namespace swarmfit::fit
