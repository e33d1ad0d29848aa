// A formula as a graph of operations on scalars and vectors. Equal subexpressions are stored once.
//
// A vector is one node that says how to compute element i, so its size costs no nodes. Operands
// come before their users, so every pass over the graph is a plain loop.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <span>
#include <unordered_map>
#include <vector>

#include "portable/numeric/operations.hpp"

namespace swarmfit::formula {

using NodeId = int;
inline constexpr NodeId kNoNode = -1;

struct Node {
  Op op = Op::constant;
  int length = 0;  // 0 for a scalar
  std::array<NodeId, 3> operands{kNoNode, kNoNode, kNoNode};
  int offset = 0;
  int step = 0;  // for `lookup`, the length of its list
  double value = 0;

  [[nodiscard]] std::span<const NodeId> inputs() const {
    std::size_t count = 0;
    while (count < operands.size() && operands[count] != kNoNode) ++count;
    return {operands.data(), count};
  }
};

class Graph;

// A handle to a node, with arithmetic operators that add more nodes.
struct Expr {
  Graph* graph = nullptr;
  NodeId id = kNoNode;

  explicit operator bool() const { return id != kNoNode; }
  // Returns a copy, since a reference would dangle when the graph grows.
  [[nodiscard]] Node node() const;
  [[nodiscard]] int length() const { return node().length; }
  [[nodiscard]] bool is_constant() const { return node().op == Op::constant; }
  [[nodiscard]] Expr operand(int which) const { return {graph, node().operands.at(which)}; }
};

// Thrown by a graph that has been asked for more than `kMostOperations`.
struct TooLarge : std::exception {};

class Graph {
 public:
  static constexpr std::size_t kMostOperations = 2'000'000;

  // With `hoists_divisions`, dividing a vector by a scalar becomes one division and a product for
  // each element.
  explicit Graph(bool hoists_divisions = false) : hoists_divisions_(hoists_divisions) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Expr constant(double value);
  Expr load(Op source, int offset, int length = 0, int step = 1);
  Expr list(std::span<const double> values);
  Expr lookup(std::span<const double> values, Expr position);
  // Folds constants, and simplifies identities such as x + 0.
  Expr apply(Op op, Expr a, Expr b = {}, Expr c = {});
  // A scalar `body` stands for `length` copies of itself.
  Expr reduce(Op reduction, Expr body, int length);
  // Elements first, first + step, ... of a vector. With a count of 0, just the first, as a scalar.
  Expr slice(Expr vector, int first, int step, int count);

  // The roots and all the nodes that they depend on, in order. `within_loop` leaves out scalars.
  [[nodiscard]] std::vector<NodeId> sources(std::span<const NodeId> roots,
                                            bool within_loop = false) const;

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const std::vector<double>& table() const { return table_; }
  void spend(std::size_t operations);

 private:
  struct Identity {
    std::size_t operator()(const Node& node) const;
    bool operator()(const Node& a, const Node& b) const;
  };

  Expr add(const Node& node);
  int store(std::span<const double> values);

  bool hoists_divisions_;
  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, Identity, Identity> known_;
  std::vector<double> table_;
  std::size_t spent_ = 0;
};

inline Node Expr::node() const { return (*graph)[id]; }

inline Expr apply(Op op, Expr a, Expr b = {}, Expr c = {}) { return a.graph->apply(op, a, b, c); }
inline Expr like(Expr other, double value) { return other.graph->constant(value); }

inline Expr operator+(Expr a, Expr b) { return apply(Op::add, a, b); }
inline Expr operator-(Expr a, Expr b) { return apply(Op::subtract, a, b); }
inline Expr operator*(Expr a, Expr b) { return apply(Op::multiply, a, b); }
inline Expr operator/(Expr a, Expr b) { return apply(Op::divide, a, b); }
inline Expr operator<(Expr a, Expr b) { return apply(Op::less, a, b); }
inline Expr operator-(Expr a) { return apply(Op::negate, a); }
inline Expr operator+(Expr a, double b) { return a + like(a, b); }
inline Expr operator-(Expr a, double b) { return a - like(a, b); }
inline Expr operator*(Expr a, double b) { return a * like(a, b); }
inline Expr operator<(Expr a, double b) { return a < like(a, b); }
inline Expr operator-(double a, Expr b) { return like(b, a) - b; }
inline Expr operator/(double a, Expr b) { return like(b, a) / b; }
inline Expr operator<(double a, Expr b) { return like(b, a) < b; }

// These have the same names as in portable/numeric, so that its templates can build graphs.
inline Expr select(Expr condition, Expr yes, Expr no) {
  return apply(Op::choose, condition, yes, no);
}
inline Expr confine(Expr x, Expr lower, Expr upper) { return apply(Op::confine, x, lower, upper); }

// Small whole exponents become products, and halves square roots.
Expr raise(Expr base, Expr exponent);

}  // namespace swarmfit::formula
