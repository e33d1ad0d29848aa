// Builds the graph, with constant folding and hash-consing.
#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>

namespace swarmfit::formula {
namespace {

bool is_value(Expr x, double value) { return x.is_constant() && x.node().value == value; }

// Simplifies an identity such as x + 0, or returns an empty Expr. 0 * x is not one, since x may be
// NaN.
Expr shortcut(Op op, Expr a, Expr b, Expr c) {
  if (op == Op::add && is_value(a, 0)) return b;
  if (op == Op::multiply && is_value(a, 1)) return b;
  if ((op == Op::add || op == Op::subtract) && is_value(b, 0)) return a;
  if ((op == Op::multiply || op == Op::divide) && is_value(b, 1)) return a;
  if (op == Op::negate && a.node().op == Op::negate) return a.operand(0);
  if (op != Op::choose || !a.is_constant()) return {};
  const Expr chosen = is_value(a, 0) ? c : b;
  return chosen.length() == std::max(b.length(), c.length()) ? chosen : Expr{};
}

}  // namespace

std::size_t Graph::Identity::operator()(const Node& node) const {
  auto hash = std::bit_cast<std::uint64_t>(node.value);
  for (const int part : {static_cast<int>(node.op), node.length, node.operands[0], node.operands[1],
                         node.operands[2], node.offset, node.step, node.indices, node.size}) {
    hash = (std::rotl(hash, 23) ^ static_cast<std::uint32_t>(part)) * 0x9E3779B97F4A7C15ULL;
  }
  return hash;
}

bool Graph::Identity::operator()(const Node& a, const Node& b) const {
  return a.op == b.op && a.length == b.length && a.operands == b.operands && a.offset == b.offset &&
         a.step == b.step && a.indices == b.indices && a.size == b.size &&
         std::bit_cast<std::uint64_t>(a.value) == std::bit_cast<std::uint64_t>(b.value);
}

void Graph::spend(std::size_t operations) {
  spent_ += operations;
  if (spent_ > kMostOperations) throw TooLarge();
}

void Graph::spend_elements(std::size_t elements) {
  elements_ += elements;
  if (elements_ > kMostElements) throw TooLarge();
}

// Work on lists takes time even when it leaves no new list behind.
void Graph::spend_passes(std::size_t passes) {
  constexpr std::size_t kPassesPerOperation = 256;
  spend(passes / kPassesPerOperation);
}

Expr Graph::add(const Node& node) {
  // The SIMD back end keeps a whole vector for each element of an array.
  constexpr std::size_t kArrayWeight = 8;
  spend(1);
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (is_new) {
    varies_.push_back(
        node.op == Op::coordinate || node.op == Op::shared || node.op == Op::row ||
        std::ranges::any_of(node.inputs(), [&](NodeId id) -> bool { return varies_[id]; }));
    nodes_.push_back(node);
    spend_elements(kArrayWeight * node.size);
  }
  return {this, entry->second};
}

int Graph::store(std::span<const double> values) {
  spend_elements(values.size());
  table_.insert(table_.end(), values.begin(), values.end());
  return static_cast<int>(table_.size() - values.size());
}

Expr Graph::constant(double value) { return add({.value = value}); }

Expr Graph::load(Op source, int offset, int length, int step) {
  return add({.op = source, .length = length, .offset = offset, .step = length > 1 ? step : 0});
}

Expr Graph::datum(double value) { return load(Op::table, store({&value, 1})); }

Expr Graph::list(std::span<const double> values) {
  return load(Op::table, store(values), static_cast<int>(values.size()));
}

Expr Graph::lookup(Expr table_vector, Expr position) {
  return add({.op = Op::lookup,
              .length = position.length(),
              .operands = {position.id, kNoNode, kNoNode},
              .offset = table_vector.node().offset,
              .step = std::max(table_vector.length(), 1)});
}

Expr Graph::apply(Op op, Expr a, Expr b, Expr c) {
  if (const Expr simpler = shortcut(op, a, b, c)) {
    spend(1);
    return simpler;
  }
  if (hoists_divisions_ && op == Op::divide && a.length() > b.length() && !b.is_constant()) {
    return a * (1 / b);
  }
  if ((op == Op::add || op == Op::multiply) && b.id < a.id) std::swap(a, b);
  Node node{.op = op, .operands = {a.id, b.id, c.id}};
  std::array<double, 3> values{};
  bool folds = true;
  for (std::size_t i = 0; i < node.inputs().size(); ++i) {
    const Node& input = nodes_[node.operands[i]];
    node.length = std::max(node.length, input.length);
    folds = folds && input.op == Op::constant;
    values[i] = input.value;
  }
  return folds ? constant(operate(op, values[0], values[1], values[2])) : add(node);
}

Expr Graph::reduce(Op reduction, Expr body, int length) {
  if (body.length() > 0) return add({.op = reduction, .operands = {body.id, kNoNode, kNoNode}});
  if (reduction == Op::sum) return body * length;
  return reduction == Op::product ? raise(body, constant(length)) : body;
}

std::vector<NodeId> Graph::sources(std::span<const NodeId> roots, bool within_loop) const {
  std::unordered_set<NodeId> seen;
  std::vector<NodeId> found;
  const auto visit = [&](NodeId id) {
    if ((!within_loop || nodes_[id].length > 0) && seen.insert(id).second) found.push_back(id);
  };
  std::ranges::for_each(roots, visit);
  for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert)
    std::ranges::for_each(nodes_[found[next]].inputs(), visit);
  }
  std::ranges::sort(found);
  return found;
}

bool is_multiplied_out(double exponent) {
  constexpr double kMostMultiplied = 64;  // each product adds a rounding error
  const double halves = 2 * std::abs(exponent);
  return halves != 0 && halves <= 2 * kMostMultiplied && halves == std::floor(halves);
}

Expr raise(Expr base, Expr exponent) {
  if (!exponent.is_constant() || base.is_constant() || !is_multiplied_out(exponent.node().value)) {
    return apply(Op::pow, base, exponent);
  }
  const auto bits = static_cast<unsigned>(2 * std::abs(exponent.node().value));
  Expr result = bits % 2 == 1 ? apply(Op::sqrt, base) : like(base, 1);
  for (unsigned rest = bits / 2; rest > 0; rest /= 2) {
    if (rest % 2 == 1) result = result * base;
    if (rest > 1) base = base * base;
  }
  return exponent.node().value < 0 ? 1 / result : result;
}

}  // namespace swarmfit::formula
