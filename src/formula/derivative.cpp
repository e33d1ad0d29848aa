// The derivative of each operation, and the backward pass.
#include "formula/derivative.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <ranges>

#include "base/ensure.hpp"

namespace swarmfit::formula {
namespace {

Expr root(Expr x) { return apply(Op::sqrt, x); }
Expr same(Expr a, Expr b) { return apply(Op::equal, a, b); }

// The table of derivatives, for y = f(x). `chain_rule` has the cosine.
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
  if (op == Op::gamma) return y * apply(Op::digamma, x);
  if (op == Op::lgamma) return apply(Op::digamma, x);
  if (op == Op::j0) return -apply(Op::j1, x);
  if (op == Op::i0) return apply(Op::i1, x);
  if (op == Op::j1 || op == Op::i1) {
    return apply(op == Op::j1 ? Op::j0 : Op::i0, x) -
           select(same(x, like(x, 0)), like(x, 0.5), y / x);
  }
  if (op == Op::lambertw) return apply(Op::exp, -y) / (y + 1);
  ensure(op == Op::erf || op == Op::erfc, "an operation with a derivative");
  return apply(Op::exp, -(x * x)) * (std::numbers::inv_sqrtpi * (op == Op::erf ? 2 : -2));
}

// Reduces `body` over the same elements as the reduction y, and gives each pass its result.
Expr reduce_like(Expr y, Op reduction, Expr body) {
  Graph& graph = *y.graph;
  const Node node = y.node();
  if (node.size == 0) return graph.reduce(reduction, body, body.length());
  const std::vector<int> targets = graph.elements_of(node);
  return graph.gather(graph.reduce_by(reduction, body, targets, node.size), targets);
}

// For each factor of y, the product of the others. Dividing the whole product would fail at a zero.
Expr product_of_others(Expr y) {
  const Expr x = y.operand(0);
  const Expr is_zero = same(x, like(x, 0));
  const Expr zeros = reduce_like(y, Op::sum, is_zero);
  const Expr rest = reduce_like(y, Op::product, x + is_zero);
  return same(zeros, is_zero) * rest / (x + is_zero);
}

// The chain rule: what y, whose adjoint is `slope`, adds to the adjoint of one of its operands,
// apart from the sign that `flips_sign` gives.
Expr chain_rule(Expr y, int which, Expr slope) {
  Graph& graph = *y.graph;
  const Node node = y.node();
  const Expr a = y.operand(0);
  const Expr b = y.operand(1);
  const Expr none = like(y, 0);
  // The adjoint of an array is a vector. A scatter becomes a gather, and a gather a scatter.
  if (node.size > 0) slope = graph.gather(slope, graph.elements_of(node));
  switch (node.op) {
    case Op::stored:
      return graph.reduce_by(Op::sum, slope, graph.elements_of(node), a.node().size);
    case Op::add:
    case Op::subtract:
    case Op::negate:
    case Op::sum:
    case Op::confine:
    case Op::or_zero:
      return slope;
    case Op::multiply:
      return slope * (which == 0 ? b : a);
    case Op::divide:
      if (which == 0) return slope / b;
      return a.is_constant() && a.node().value == 1 ? slope * y * y : slope / b * y;
    case Op::cos:
      return slope * apply(Op::sin, a);
    case Op::pow:
      return slope * (which == 0 ? b * raise(a, b - 1) : y * apply(Op::log, a));
    case Op::atan2:
      return slope / (a * a + b * b) * (which == 0 ? b : a);
    case Op::min:
    case Op::max:
      return which == 0 ? select(same(y, a), slope, none) : select(same(y, a), none, slope);
    case Op::choose:
      return which == 1 ? select(a, slope, none) : select(a, none, slope);
    case Op::product:
      return slope * product_of_others(y);
    case Op::least:
    case Op::greatest: {
      const Expr is_best = same(reduce_like(y, node.op, a), a);
      return is_best * (slope / reduce_like(y, Op::sum, is_best));
    }
    default:
      return slope * unary_slope(node.op, a, y);
  }
}

bool flips_sign(Op op, int which) {
  if (op == Op::subtract || op == Op::divide || op == Op::atan2) return which == 1;
  return op == Op::negate || op == Op::cos;
}

bool depends_on(Op op, int which) {
  if (op == Op::choose) return which > 0;
  if (op == Op::confine || op == Op::pick) return which == 0;
  return op != Op::lookup && op != Op::less && op != Op::less_equal && op != Op::equal &&
         op != Op::floor && op != Op::round;
}

// 0 times an infinite or undefined derivative is NaN, where the true product is 0. That happens in
// a branch that is not taken, at sqrt(0), and when an exponential overflows in a denominator. Such
// a term is set to 0 before it is added to others.
bool can_be_undefined(Op op) {
  return op != Op::add && op != Op::subtract && op != Op::negate && op != Op::multiply &&
         op != Op::sum && op != Op::sin && op != Op::cos && op != Op::confine && op != Op::stored;
}

// A product such as x*x*x, which `raise` makes of a power.
struct Power {
  NodeId base = kNoNode;
  int exponent = 1;
};

Power power_of(const Graph& graph, NodeId id, const std::vector<Power>& earlier) {
  constexpr int kMostExponent = 16;  // `raise` multiplies no more factors
  const Node& node = graph[id];
  if (node.op != Op::multiply) return {id};
  const auto [a, b, c] = node.operands;
  const int exponent = earlier[a].exponent + earlier[b].exponent;
  if (earlier[a].base != earlier[b].base || exponent > kMostExponent) return {id};
  return {earlier[a].base, exponent};
}

// The constant goes last, where that of a further power can join it. For a square it goes first,
// where all the squares of a distance share it.
Expr power_rule(Expr base, int exponent, Expr slope) {
  if (exponent > 2) return slope * raise(base, like(base, exponent - 1)) * exponent;
  for (int which = 0; slope.node().op == Op::multiply && which < 2; ++which) {
    const Expr factor = slope.operand(which);
    if (factor.is_constant()) return slope.operand(1 - which) * (factor * 2) * base;
  }
  return slope * 2 * base;
}

struct Adjoint {
  Expr slope;
  bool is_negated = false;  // a sign that is carried along costs no operation
  bool may_be_nan = false;  // if so, it counts as 0
  // The latest factor that may be 0 or infinite, which a product may turn into NaN. Terms that have
  // the same one fail together, so their sum needs only one guard.
  NodeId hazard = kNoNode;

  void guard() {
    if (may_be_nan) slope = apply(Op::or_zero, slope);
    may_be_nan = false;
  }

  void add(Adjoint share) {
    if (!slope) {
      *this = share;
      return;
    }
    const bool fail_together = hazard == share.hazard;
    if (!fail_together) {
      guard();
      share.guard();
    }
    if (is_negated == share.is_negated) {
      slope = slope + share.slope;
    } else {
      slope = is_negated ? share.slope - slope : slope - share.slope;
      is_negated = false;
    }
    may_be_nan = may_be_nan || share.may_be_nan;
    if (!fail_together) hazard = slope.id;
  }
};

// What y passes on to one of its operands.
Adjoint share_of(Expr y, int which, Adjoint adjoint) {
  const Node node = y.node();
  const bool sums_up = node.op == Op::stored;
  if (sums_up) adjoint.guard();
  Adjoint share = adjoint;
  share.slope = chain_rule(y, which, adjoint.slope);
  share.is_negated = adjoint.is_negated != flips_sign(node.op, which);
  // An element of an array that no pass reads gets 0, like a branch that is not taken.
  if (sums_up || can_be_undefined(node.op)) share.hazard = share.slope.id;
  const bool has_factor = share.slope.id != adjoint.slope.id && !sums_up && node.op != Op::sum;
  if (has_factor && share.hazard != kNoNode) share.may_be_nan = true;
  return share;
}

}  // namespace

std::vector<Slope> differentiate(std::span<const Slope> seeds, bool pointwise) {
  Graph& graph = *seeds.front().of.graph;
  std::vector<NodeId> roots;
  for (const Slope& seed : seeds) roots.push_back(seed.of.id);
  const std::vector<NodeId> order = graph.sources(roots);

  std::vector<bool> is_active(order.back() + 1);
  std::vector<Power> powers(is_active.size());
  for (const NodeId id : order) {
    powers[id] = power_of(graph, id, powers);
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
    if (node.op == Op::coordinate || spans_curve(node.op)) {
      Adjoint& adjoint = adjoints[id];
      adjoint.guard();
      slopes.push_back({{&graph, id}, adjoint.is_negated ? -adjoint.slope : adjoint.slope});
      continue;
    }
    if (const auto [base, exponent] = powers[id]; exponent > 1) {
      Adjoint share = adjoints[id];
      share.slope = power_rule({&graph, base}, exponent, share.slope);
      share.may_be_nan = share.hazard != kNoNode;
      adjoints[base].add(share);
      continue;
    }
    for (int i = 0; i < std::ssize(node.inputs()); ++i) {
      const NodeId input = node.operands[i];
      if (!is_active[input] || !depends_on(node.op, i)) continue;
      Adjoint share = share_of({&graph, id}, i, adjoints[id]);
      if (!pointwise && node.op != Op::stored && node.length > graph[input].length) {
        share.guard();
        share.slope = graph.reduce(Op::sum, share.slope, node.length);
        if (share.hazard != kNoNode) share.hazard = share.slope.id;
      }
      adjoints[input].add(share);
    }
  }
  return slopes;
}

// An operation that spans the curve is linear in each operand, so its derivative is the same
// operation on that operand's derivative.
std::map<int, Expr> jacobian(Expr x, Expr weight) {
  std::map<int, Expr> columns;
  for (const auto& [of, slope] : differentiate(std::array{Slope{x, weight}}, true)) {
    const auto add = [&](int coordinate, Expr term) {
      Expr& column = columns[coordinate];
      column = column ? column + term : term;
    };
    const Node node = of.node();
    if (node.op == Op::coordinate) {
      add(node.offset, slope);
      continue;
    }
    for (int which = 0; which < (node.op == Op::convolve ? 2 : 1); ++which) {
      for (const auto& [coordinate, inner] : jacobian(of.operand(which), like(x, 1))) {
        const Expr other = of.operand(1 - which);
        add(coordinate, slope * x.graph->along_curve(node.op, node.step, inner, other));
      }
    }
  }
  return columns;
}

void append_gradient(std::span<const Slope> slopes, int offset, std::vector<Output>& outputs) {
  for (const auto& [of, slope] : slopes) {
    const Node load = of.node();
    outputs.push_back({slope.id, offset + load.offset, load.length, load.step, load.indices});
  }
}

}  // namespace swarmfit::formula
