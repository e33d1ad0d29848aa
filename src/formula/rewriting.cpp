#include "formula/rewriting.hpp"

#include <algorithm>
#include <array>

#include "formula/derivative.hpp"

namespace swarmfit::formula {
namespace {

using Triple = std::array<Expr, 3>;

Expr found_in(const NodeMap& map, NodeId id, Expr otherwise = {}) {
  const auto entry = map.find(id);
  return entry == map.end() ? otherwise : entry->second;
}

Triple operands_of(Expr x) { return {x.operand(0), x.operand(1), x.operand(2)}; }

Expr with_operands(Expr x, const Triple& operands) {
  const Node node = x.node();
  if (node.op != Op::lookup) return apply(node.op, operands[0], operands[1], operands[2]);
  return x.graph->lookup(x.graph->load(Op::table, node.offset, node.step), operands[0]);
}

// The rules are those of the backward pass, applied to stand-ins for the operands.
Expr tangent_by_rule(Expr x, const Triple& rates) {
  constexpr int kFirstStandIn = 1 << 24;
  Triple stand_ins = operands_of(x);
  NodeMap real;
  for (int k = 0; k < std::ssize(x.node().inputs()); ++k) {
    if (stand_ins.at(k).is_constant()) continue;
    stand_ins.at(k) = x.graph->load(Op::coordinate, kFirstStandIn + k);
    real[stand_ins.at(k).id] = x.operand(k);
  }
  Expr sum;
  for (const auto& [stand_in, slope] : jacobian(with_operands(x, stand_ins), like(x, 1))) {
    const Expr rate = rates.at(stand_in - kFirstStandIn);
    // An infinite slope does not count where its operand stands still.
    if (rate) sum = sum_of(sum, apply(Op::or_zero, substituted({&slope, 1}, real)[0] * rate));
  }
  return sum;
}

Expr tangent_of(Expr x, const Triple& rates) {
  const auto [a, b, c] = operands_of(x);
  const auto [da, db, dc] = rates;
  switch (x.node().op) {
    case Op::add:
      return sum_of(da, db);
    case Op::subtract:
      return difference_of(da, db);
    case Op::negate:
      return -da;
    case Op::multiply:
      return sum_of(product_of(da, b), product_of(a, db));
    case Op::divide:
      return difference_of(da, product_of(x, db)) * (1 / b);
    case Op::choose:
      return db || dc ? select(a, db ? db : like(x, 0), dc ? dc : like(x, 0)) : Expr();
    default:
      return tangent_by_rule(x, rates);
  }
}

}  // namespace

std::vector<Expr> nodes_under(std::span<const Expr> roots) {
  Graph* graph = nullptr;
  std::vector<NodeId> ids;
  for (const Expr root : roots) {
    if (!root) continue;
    graph = root.graph;
    ids.push_back(root.id);
  }
  std::vector<Expr> nodes;
  if (graph == nullptr) return nodes;
  for (const NodeId id : graph->sources(ids)) nodes.push_back({graph, id});
  return nodes;
}

std::vector<Expr> substituted(std::span<const Expr> roots, NodeMap replacements) {
  for (const Expr x : nodes_under(roots)) {
    if (replacements.contains(x.id)) continue;
    Triple operands = operands_of(x);
    bool has_changed = false;
    for (Expr& operand : operands) {
      has_changed = has_changed || replacements.contains(operand.id);
      operand = found_in(replacements, operand.id, operand);
    }
    if (has_changed) replacements[x.id] = with_operands(x, operands);
  }
  std::vector<Expr> results(roots.size());
  std::ranges::transform(roots, results.begin(),
                         [&](Expr x) { return found_in(replacements, x.id, x); });
  return results;
}

std::vector<Expr> tangents(std::span<const Expr> roots, NodeMap rates) {
  for (const Expr x : nodes_under(roots)) {
    Triple of_operands = operands_of(x);
    for (Expr& operand : of_operands) operand = found_in(rates, operand.id);
    const auto changes = [](Expr rate) { return static_cast<bool>(rate); };
    if (rates.contains(x.id) || std::ranges::none_of(of_operands, changes)) continue;
    rates[x.id] = tangent_of(x, of_operands);
  }
  std::vector<Expr> results(roots.size());
  std::ranges::transform(roots, results.begin(), [&](Expr x) { return found_in(rates, x.id); });
  return results;
}

}  // namespace swarmfit::formula
