// The part of the graph that moves elements about: slices, gathers and scatters.
#include <algorithm>
#include <numeric>
#include <string_view>

#include "formula/graph.hpp"

namespace swarmfit::formula {
namespace {

bool is_affine(std::span<const int> elements) {
  for (std::size_t i = 2; i < elements.size(); ++i) {
    if (elements[i] - elements[i - 1] != elements[1] - elements[0]) return false;
  }
  return true;
}

std::vector<int> first_numbers(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

}  // namespace

int Graph::intern(const std::vector<int>& list) {
  const std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(int)});
  for (auto [entry, end] = lists_.equal_range(hash); entry != end; ++entry) {
    const auto [first, length] = entry->second;
    if (std::ranges::equal(list, std::span(indices_).subspan(first, length))) return first;
  }
  spend_elements(list.size());
  const auto first = static_cast<int>(indices_.size());
  indices_.insert(indices_.end(), list.begin(), list.end());
  lists_.emplace(hash, std::pair(first, list.size()));
  return first;
}

// A list counts from its least element, so that x[i] and y[i] share one.
Node Graph::placed(Node node, std::vector<int> elements) {
  spend_passes(elements.size());
  if (is_affine(elements)) {
    node.offset = elements[0];
    node.step = elements.size() > 1 ? elements[1] - elements[0] : 0;
    node.indices = kAffine;
    return node;
  }
  node.offset = std::ranges::min(elements);
  for (int& element : elements) element -= node.offset;
  node.step = 0;
  node.indices = intern(elements);
  return node;
}

std::vector<int> Graph::elements_of(Node node) {
  std::vector<int> elements(node.size > 0 ? nodes_[node.operands[0]].length
                                          : std::max(node.length, 1));
  spend_passes(elements.size());
  for (int i = 0; i < std::ssize(elements); ++i) elements[i] = element_at(node, indices_, i);
  return elements;
}

Expr Graph::rewrite(Expr vector, int count, const std::function<Node(Node)>& move) {
  std::unordered_map<NodeId, Expr> moved;
  const auto part = [&](NodeId id) {
    return id == kNoNode || nodes_[id].length == 0 ? Expr{this, id} : moved.at(id);
  };
  for (const NodeId id : sources({&vector.id, 1}, true)) {
    Node node = nodes_[id];
    node.length = count;
    if (is_load(node.op)) {
      moved[id] = add(move(node));
    } else if (node.op == Op::lookup) {
      node.operands[0] = part(node.operands[0]).id;
      moved[id] = add(node);
    } else {
      moved[id] =
          apply(node.op, part(node.operands[0]), part(node.operands[1]), part(node.operands[2]));
    }
  }
  return part(vector.id);
}

Expr Graph::slice(Expr vector, int first, int step, int count) {
  return rewrite(vector, count, [&](Node load) {
    if (load.indices == kAffine) {
      load.offset += load.step * first;
      load.step = count > 1 ? load.step * step : 0;
      return load;
    }
    std::vector<int> elements(std::max(count, 1));
    for (int i = 0; i < std::ssize(elements); ++i) {
      elements[i] = element_at(load, indices_, first + step * i);
    }
    return placed(load, std::move(elements));
  });
}

Expr Graph::gather(Expr vector, std::span<const int> indices) {
  const auto count = static_cast<int>(indices.size());
  const int length = vector.length();
  if (length == 1 && !is_load(vector.node().op)) return copies(slice(vector, 0, 1, 0), count);
  // Otherwise some element would be computed more than once.
  if (length > 0 && count > length && !is_load(vector.node().op)) {
    vector = array(Op::sum, vector, first_numbers(length), length);
  }
  return rewrite(vector, count, [&](const Node& load) {
    std::vector<int> elements(count);
    for (int i = 0; i < count; ++i) elements[i] = element_at(load, indices_, indices[i]);
    return placed(load, std::move(elements));
  });
}

Expr Graph::copies(Expr scalar, int length) {
  if (!one_) one_ = datum(1).node().offset;
  return load(Op::table, *one_, length, 0) * scalar;
}

// Returns the load that reads all of the array.
Expr Graph::array(Op reduction, Expr body, std::vector<int> targets, int size) {
  const Expr stored =
      add(placed({.op = reduction, .operands = {body.id, kNoNode, kNoNode}, .size = size},
                 std::move(targets)));
  return add({.op = Op::stored,
              .length = size,
              .operands = {stored.id, kNoNode, kNoNode},
              .step = size > 1 ? 1 : 0});
}

Expr Graph::along_curve(Op op, int points, Expr a, Expr b) {
  return add({.op = op,
              .length = op == Op::pick ? b.length() : points,
              .operands = {a.id, b.id, kNoNode},
              .step = points});
}

void Graph::store_curves(std::span<NodeId> roots) {
  const auto in_array = [&](NodeId id, int points) {
    Expr line{this, id};
    if (line.length() == 0) line = copies(line, points);
    if (line.node().op != Op::stored) line = array(Op::sum, line, first_numbers(points), points);
    return line.operand(0).id;
  };
  std::unordered_map<NodeId, NodeId> moved{{kNoNode, kNoNode}};
  for (const NodeId id : sources(roots)) {
    Node node = nodes_[id];
    for (NodeId& operand : node.operands) operand = moved.at(operand);
    if (spans_curve(node.op)) node.operands[0] = in_array(node.operands[0], node.step);
    if (node.op == Op::convolve) node.operands[1] = in_array(node.operands[1], node.step);
    if (node.op == Op::convolve || node.op == Op::cumsum) {
      node.size = std::exchange(node.length, 0);
      node = {.op = Op::stored,
              .length = node.size,
              .operands = {add(node).id, kNoNode, kNoNode},
              .step = node.size > 1 ? 1 : 0};
    }
    moved[id] = add(node).id;
  }
  for (NodeId& root : roots) root = moved.at(root);
}

Expr Graph::reduce_by(Op reduction, Expr body, std::span<const int> targets, int size) {
  const auto passes = static_cast<int>(targets.size());
  if (passes == 0) return copies(constant(start_of<double>(reduction)), size);
  if (size == 1) return copies(reduce(reduction, body, passes), 1);
  if (body.length() == 0) body = copies(body, passes);
  spend_passes(targets.size());
  if (passes == size && std::ranges::equal(targets, first_numbers(size))) return body;
  return array(reduction, body, {targets.begin(), targets.end()}, size);
}

}  // namespace swarmfit::formula
