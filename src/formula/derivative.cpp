// The derivative of each operation, and the backward pass.
#include "formula/derivative.hpp"

#include <numbers>
#include <ranges>

namespace swarmfit::formula {
namespace {

Expr root(Expr x) { return apply(Op::sqrt, x); }
Expr same(Expr a, Expr b) { return apply(Op::equal, a, b); }

// The table of derivatives, for y = f(x).
Expr unary_slope(Op op, Expr x, Expr y) {
  if (op == Op::abs) return (0 < x) - (x < 0);
  if (op == Op::sqrt) return 0.5 / y;
  if (op == Op::exp) return y;
  if (op == Op::expm1) return y + 1;
  if (op == Op::log) return 1 / x;
  if (op == Op::log1p) return 1 / (x + 1);
  if (op == Op::log2) return std::numbers::log2e / x;
  if (op == Op::log10) return std::numbers::log10e / x;
  if (op == Op::cbrt) return 1 / (y * y * 3);
  if (op == Op::sin) return apply(Op::cos, x);
  if (op == Op::cos) return -apply(Op::sin, x);
  if (op == Op::tan) return y * y + 1;
  if (op == Op::asin) return 1 / root(1 - x * x);
  if (op == Op::acos) return -1 / root(1 - x * x);
  if (op == Op::atan) return 1 / (x * x + 1);
  if (op == Op::sinh) return apply(Op::cosh, x);
  if (op == Op::cosh) return apply(Op::sinh, x);
  if (op == Op::tanh) return 1 - y * y;
  if (op == Op::asinh) return 1 / root(x * x + 1);
  if (op == Op::acosh) return 1 / root(x * x - 1);
  if (op == Op::atanh) return 1 / (1 - x * x);
  return apply(Op::exp, -(x * x)) * (std::numbers::inv_sqrtpi * (op == Op::erf ? 2 : -2));
}

// For each element, the product of the others. Dividing the whole product would fail at a zero.
Expr product_of_others(Expr x) {
  Graph& graph = *x.graph;
  const Expr is_zero = same(x, like(x, 0));
  const Expr zeros = graph.reduce(Op::sum, is_zero, x.length());
  const Expr rest = graph.reduce(Op::product, x + is_zero, x.length());
  return same(zeros, is_zero) * rest / (x + is_zero);
}

// The chain rule: what y, whose adjoint is `slope`, adds to the adjoint of one of its operands.
Expr chain_rule(Expr y, int which, Expr slope) {
  const Op op = y.node().op;
  const Expr a = y.operand(0);
  const Expr b = y.operand(1);
  const Expr none = like(y, 0);
  switch (op) {
    case Op::add:
    case Op::sum:
    case Op::confine:
    case Op::or_zero:
      return slope;
    case Op::subtract:
      return which == 0 ? slope : -slope;
    case Op::negate:
      return -slope;
    case Op::multiply:
      return slope * (which == 0 ? b : a);
    case Op::divide:
      return which == 0 ? slope / b : -(slope / b * y);
    case Op::pow:
      return slope * (which == 0 ? b * raise(a, b - 1) : y * apply(Op::log, a));
    case Op::atan2:
      return slope * (which == 0 ? b : -a) / (a * a + b * b);
    case Op::min:
    case Op::max:
      return which == 0 ? select(same(y, a), slope, none) : select(same(y, a), none, slope);
    case Op::choose:
      return which == 1 ? select(a, slope, none) : select(a, none, slope);
    case Op::product:
      return slope * product_of_others(a);
    case Op::least:
    case Op::greatest:
      return same(y, a) * (slope / y.graph->reduce(Op::sum, same(y, a), a.length()));
    default:
      return slope * unary_slope(op, a, y);
  }
}

bool depends_on(Op op, int which) {
  if (op == Op::choose) return which > 0;
  if (op == Op::confine) return which == 0;
  return op != Op::lookup && op != Op::less && op != Op::less_equal && op != Op::equal &&
         op != Op::floor && op != Op::round;
}

// 0 times an infinite or undefined derivative is NaN, where the true product is 0. That happens in
// a branch that is not taken, at sqrt(0), and when an exponential overflows in a denominator. Such
// a term is set to 0 before it is added to others.
bool can_be_undefined(Op op) {
  return op != Op::add && op != Op::subtract && op != Op::negate && op != Op::multiply &&
         op != Op::sum && op != Op::sin && op != Op::cos && op != Op::confine;
}

struct Adjoint {
  Expr slope;
  bool may_be_nan = false;      // if so, it counts as 0
  bool may_be_extreme = false;  // 0 or infinite, which a product may turn into NaN

  [[nodiscard]] Expr without_nan() const { return may_be_nan ? apply(Op::or_zero, slope) : slope; }
  void add(const Adjoint& share) {
    *this = slope ? Adjoint{without_nan() + share.without_nan(), false,
                            may_be_extreme || share.may_be_extreme}
                  : share;
  }
};

}  // namespace

std::vector<Slope> differentiate(std::span<const Slope> seeds, bool pointwise) {
  Graph& graph = *seeds.front().of.graph;
  std::vector<NodeId> roots;
  for (const Slope& seed : seeds) roots.push_back(seed.of.id);
  const std::vector<NodeId> order = graph.sources(roots);

  std::vector<bool> is_active(order.back() + 1);
  for (const NodeId id : order) {
    const Node& node = graph[id];
    is_active[id] = node.op == Op::coordinate;
    for (int i = 0; i < std::ssize(node.inputs()); ++i) {
      if (is_active[node.operands[i]] && depends_on(node.op, i)) is_active[id] = true;
    }
  }

  std::vector<Adjoint> adjoints(is_active.size());
  for (const Slope& seed : seeds) adjoints[seed.of.id].add({seed.slope});
  std::vector<Slope> slopes;
  for (const NodeId id : order | std::views::reverse) {
    if (!is_active[id] || !adjoints[id].slope) continue;
    const Node node = graph[id];
    if (node.op == Op::coordinate) slopes.push_back({{&graph, id}, adjoints[id].without_nan()});
    for (int i = 0; i < std::ssize(node.inputs()); ++i) {
      const NodeId input = node.operands[i];
      if (!is_active[input] || !depends_on(node.op, i)) continue;
      const bool may_be_extreme = adjoints[id].may_be_extreme || can_be_undefined(node.op);
      Adjoint share{chain_rule({&graph, id}, i, adjoints[id].slope), may_be_extreme,
                    may_be_extreme};
      if (!pointwise && node.length > graph[input].length) {
        share = {graph.reduce(Op::sum, share.without_nan(), node.length), false, may_be_extreme};
      }
      adjoints[input].add(share);
    }
  }
  return slopes;
}

}  // namespace swarmfit::formula
