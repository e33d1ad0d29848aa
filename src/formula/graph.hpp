// A formula as a graph of operations on scalars and vectors. Equal subexpressions are stored once.
//
// A vector is one node that says how to compute element i, so its size costs no nodes. Operands
// come before their users, so every pass over the graph is a plain loop.
//
// A *place* says which element pass i of a loop reads or writes. It is `offset + step * i`, or
// `offset` plus entry i of a list of indices. So a nest of loops is one long vector here.
#pragma once

#include <array>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "portable/numeric/operations.hpp"

namespace swarmfit::formula {

using NodeId = int;
inline constexpr NodeId kNoNode = -1;
// The `indices` of a place that has no list.
inline constexpr int kAffine = -1;

struct Node {
  Op op = Op::constant;
  int length = 0;  // 0 for a scalar
  std::array<NodeId, 3> operands{kNoNode, kNoNode, kNoNode};
  int offset = 0;
  int step = 0;           // for `lookup`, the length of its list
  int indices = kAffine;  // where the list of its place starts
  // A reduction with a size is an *array*. Pass i folds element i of its operand into the element
  // at its place. Its `length` is 0, and only `Op::stored` may read it.
  int size = 0;
  double value = 0;

  [[nodiscard]] std::span<const NodeId> inputs() const {
    std::size_t count = 0;
    while (count < operands.size() && operands[count] != kNoNode) ++count;
    return {operands.data(), count};
  }
};

// The element that pass i reads or writes, for a node or an output.
template <class Placed>
int element_at(const Placed& place, const std::vector<int>& lists, int i) {
  return place.offset + (place.indices == kAffine ? place.step * i : lists[place.indices + i]);
}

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

// Thrown by a graph that has been asked for more than `kMostOperations` or `kMostElements`.
struct TooLarge : std::exception {};

class Graph {
 public:
  static constexpr std::size_t kMostOperations = 2'000'000;
  // Of tables, lists of indices and arrays together.
  static constexpr std::size_t kMostElements = 20'000'000;

  // With `hoists_divisions`, dividing a vector by a scalar becomes one division and a product for
  // each element.
  explicit Graph(bool hoists_divisions = false) : hoists_divisions_(hoists_divisions) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Expr constant(double value);
  Expr load(Op source, int offset, int length = 0, int step = 1);
  // Data go into the table and are never folded, so other numbers give the same program.
  Expr datum(double value);
  Expr list(std::span<const double> values);
  // The element at a position that is computed. `table_vector` is a `list`, or a run of one.
  Expr lookup(Expr table_vector, Expr position);
  // Folds constants, and simplifies identities such as x + 0.
  Expr apply(Op op, Expr a, Expr b = {}, Expr c = {});
  // A scalar `body` stands for `length` copies of itself.
  Expr reduce(Op reduction, Expr body, int length);
  // Elements first, first + step, ... of a vector. With a count of 0, just the first, as a scalar.
  Expr slice(Expr vector, int first, int step, int count);
  // Element k is `vector[indices[k]]`. There is at least one index, and all are in range.
  Expr gather(Expr vector, std::span<const int> indices);
  // A vector of `size`, whose element t reduces the elements k of `body` with `targets[k] == t`. A
  // scalar `body` stands for copies of itself.
  Expr reduce_by(Op reduction, Expr body, std::span<const int> targets, int size);
  // The elements that a load reads, or that an array's passes write.
  std::vector<int> elements_of(Node node);

  // An operation that `spans_curve`. A scalar operand stands for `points` copies of itself.
  Expr along_curve(Op op, int points, Expr a, Expr b = {});
  // Replaces the roots by ones in which such operations work on arrays, as a Program needs them.
  // The results of `convolve` and `cumsum` are then arrays too. They cannot be differentiated.
  void store_curves(std::span<NodeId> roots);

  // The elements of `x`, or one for a scalar, if it depends on constants and data alone.
  std::optional<std::vector<double>> known(Expr x);

  // The roots and all the nodes that they depend on, in order. `within_loop` leaves out scalars.
  [[nodiscard]] std::vector<NodeId> sources(std::span<const NodeId> roots,
                                            bool within_loop = false) const;

  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes_[id]; }
  [[nodiscard]] const std::vector<double>& table() const { return table_; }
  [[nodiscard]] const std::vector<int>& indices() const { return indices_; }
  void spend(std::size_t operations);

 private:
  struct Identity {
    std::size_t operator()(const Node& node) const;
    bool operator()(const Node& a, const Node& b) const;
  };

  Expr add(const Node& node);
  int store(std::span<const double> values);
  void spend_elements(std::size_t elements);
  void spend_passes(std::size_t passes);
  // The node with its place set to these elements.
  Node placed(Node node, std::vector<int> elements);
  int intern(const std::vector<int>& list);
  Expr copies(Expr scalar, int length);
  Expr array(Op reduction, Expr body, std::vector<int> targets, int size);
  // A vector's rule again for `count` elements, with each load replaced by `move(load)`.
  Expr rewrite(Expr vector, int count, const std::function<Node(Node)>& move);

  bool hoists_divisions_;
  std::vector<Node> nodes_;
  std::vector<bool> varies_;  // for each node, whether more than constants and data feed it
  std::unordered_map<Node, NodeId, Identity, Identity> ids_;
  std::vector<double> table_;
  std::vector<int> indices_;
  std::unordered_multimap<std::size_t, std::pair<int, std::size_t>> lists_;  // hash: start, length
  std::optional<int> one_;  // where the table has the 1 that `copies` reads
  std::size_t spent_ = 0;
  std::size_t elements_ = 0;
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
inline Expr log_of_one_plus(Expr x) { return apply(Op::log1p, x); }
inline Expr confine(Expr x, Expr lower, Expr upper) { return apply(Op::confine, x, lower, upper); }

// Small whole exponents become products, and halves square roots.
Expr raise(Expr base, Expr exponent);
bool is_multiplied_out(double exponent);

}  // namespace swarmfit::formula
