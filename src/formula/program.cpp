// Sorts a graph's nodes into stages, and interprets them.
#include "formula/program.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "portable/numeric/convolution.hpp"

namespace swarmfit::formula {
namespace {

// Rough costs, in arithmetic operations. They only have to rank devices and numbers of threads.
constexpr double kPlainWork = 2;
constexpr double kVectorFunctionWork = 10;  // added for exp, log and others with SIMD versions
constexpr double kWorkOfAProduct = 0.5;     // in a convolution, which keeps all in registers
constexpr double kLibraryCallWork = 200;    // for those that call the C library for each lane

double loop_work(const Program& program, const Stage& stage) {
  const double outputs =
      kPlainWork *
      static_cast<double>(std::ranges::count_if(
          stage.outputs, [](const Output& output) { return output.indices != kAffine; }));
  return stage.length * (program.work_of(stage.body) + program.work_of(stage.reductions) + outputs);
}

template <class Real>
[[gnu::noinline]] void fill_array(const Program& program, NodeId id, Real* arrays) {
  const Node& node = program.nodes[id];
  const auto array = [&](NodeId which) { return arrays + program.array_start[which]; };
  if (node.op == Op::cumsum) return running_sum(array(node.operands[0]), array(id), node.size);
  convolve(array(node.operands[0]), array(node.operands[1]), array(id), node.size);
}

}  // namespace

Program::Program(const Graph& graph, std::span<const Output> outputs) {
  std::vector<NodeId> roots;
  for (const Output& output : outputs) roots.push_back(output.node);
  const std::vector<NodeId> used = graph.sources(roots);
  const auto renumber = [&](NodeId id) {
    return static_cast<NodeId>(std::ranges::lower_bound(used, id) - used.begin());
  };

  // A node's level is the number of loops that must end before it can be computed. Loops of the
  // same level and length are fused.
  std::vector<int> levels;
  std::map<std::pair<int, int>, Stage> by_level_and_length;
  std::map<std::pair<int, int>, std::vector<NodeId>> loop_roots;
  for (const NodeId id : used) {
    Node node = graph[id];
    const NodeId first_operand = node.operands[0];
    int level = 0;
    for (NodeId& operand : std::span(node.operands).first(node.inputs().size())) {
      operand = renumber(operand);
      level = std::max(level, levels[operand]);
    }
    array_start.push_back(array_size);
    array_size += node.size;
    spans_curve = spans_curve || numeric::spans_curve(node.op);
    if (is_reduction(node.op)) {
      const std::pair key(level++, graph[first_operand].length);
      by_level_and_length[key].reductions.push_back(renumber(id));
      loop_roots[key].push_back(first_operand);
    } else if (node.length == 0) {
      by_level_and_length[{level, 0}].scalars.push_back(renumber(id));
    }
    nodes.push_back(node);
    levels.push_back(level);
  }
  const int last_level = spans_curve ? std::ranges::max(levels) : 0;
  std::vector<Output> numbers;
  for (Output output : outputs) {
    const NodeId original = std::exchange(output.node, renumber(output.node));
    const std::pair key(std::max(levels[output.node], last_level), output.length);
    (output.length == 0 ? numbers : by_level_and_length[key].outputs).push_back(output);
    if (output.length > 0) loop_roots[key].push_back(original);
  }

  stages.emplace_back();
  for (auto& [key, stage] : by_level_and_length) {
    if (key.second == 0) {
      stages.back().scalars = std::move(stage.scalars);
      continue;
    }
    stage.scalars = std::move(stages.back().scalars);
    stage.length = key.second;
    for (const NodeId id : graph.sources(loop_roots[key], true)) stage.body.push_back(renumber(id));
    stages.back() = std::move(stage);
    stages.emplace_back();
  }
  stages.back().outputs = std::move(numbers);
  copy_lists(graph);
  copy_tables(graph);
}

void Program::copy_lists(const Graph& graph) {
  std::map<int, int> starts;
  const auto copy = [&](int& first, int length) {
    if (first == kAffine) return;
    const auto [entry, is_new] = starts.emplace(first, indices.size());
    if (is_new) std::copy_n(&graph.indices()[first], length, std::back_inserter(indices));
    first = entry->second;
  };
  for (Node& node : nodes) {
    copy(node.indices, node.size > 0 ? nodes[node.operands[0]].length : node.length);
  }
  for (Stage& stage : stages) {
    for (Output& output : stage.outputs) copy(output.indices, output.length);
  }
}

// Keeps the runs of the graph's table that some node reads in, each of them once.
void Program::copy_tables(const Graph& graph) {
  std::map<int, int> greatest;  // of each list
  std::vector<std::tuple<int, int, Node*>>
      runs;  // the first and the last element that a node reads
  for (Node& node : nodes) {
    if (node.op != Op::table && node.op != Op::lookup) continue;
    int reach = node.op == Op::lookup ? node.step - 1 : node.step * (node.length - 1);
    if (node.indices != kAffine) {
      const auto [entry, is_new] = greatest.emplace(node.indices, 0);
      if (is_new)
        entry->second = std::ranges::max(std::span(indices).subspan(node.indices, node.length));
      reach = entry->second;
    }
    runs.emplace_back(node.offset + std::min(reach, 0), node.offset + std::max(reach, 0), &node);
  }
  std::ranges::sort(runs);
  int copied = 0;  // the end of what has been copied or passed over
  for (const auto& [first, last, node] : runs) {
    for (copied = std::max(copied, first); copied <= last; ++copied) {
      table.push_back(graph.table()[copied]);
    }
    node->offset += static_cast<int>(table.size()) - copied;
  }
}

double Program::work_of(std::span<const NodeId> ids) const {
  double work = 0;
  for (const NodeId id : ids) {
    const Op op = nodes[id].op;
    work += op >= Op::atan2 ? kLibraryCallWork : kPlainWork;
    if (nodes[id].indices != kAffine) work += kPlainWork;
    if (op >= Op::exp && op <= Op::pow) work += kVectorFunctionWork;
    if (op == Op::pick) work += kVectorFunctionWork;
    if (op == Op::convolve) work += kWorkOfAProduct * square<double>(nodes[id].size) / 2;
  }
  return work;
}

double Program::work() const {
  double work = array_size;
  for (const Stage& stage : stages) work += work_of(stage.scalars) + loop_work(*this, stage);
  return work;
}

const Stage& Program::shared_stage() const {
  const Stage& longest = *std::ranges::max_element(
      stages, {}, [&](const Stage& stage) { return loop_work(*this, stage); });
  const auto is_array = [&](NodeId id) { return nodes[id].size > 0; };
  return std::ranges::any_of(longest.reductions, is_array) ? stages.back() : longest;
}

bool Program::is_elementwise(int dimensions) const {
  if (gathers()) return false;
  const Stage& main = shared_stage();
  const auto reads_point = [&](NodeId id) { return nodes[id].op == Op::coordinate; };
  const auto reads_others = [&](NodeId id) {
    return reads_point(id) && (nodes[id].offset != 0 || (nodes[id].step != 1 && dimensions > 1));
  };
  return main.length == dimensions && std::ranges::none_of(stages, [&](const Stage& stage) {
           return std::ranges::any_of(stage.scalars, reads_point) ||
                  (&stage == &main ? std::ranges::any_of(stage.body, reads_others)
                                   : std::ranges::any_of(stage.body, reads_point));
         });
}

void append_outputs(std::span<const Expr> pieces, int offset, std::vector<Output>& outputs) {
  for (const Expr piece : pieces) {
    outputs.push_back({piece.id, offset, piece.length()});
    offset += std::max(piece.length(), 1);
  }
}

template <class Real>
void interpret(const Program& program, const Inputs<Real>& inputs, Real* out) {
  // There is one spare place at index -1, which a missing operand reads.
  thread_local std::vector<Real> memory;
  memory.resize(std::max(memory.size(), program.nodes.size() + 1 + program.array_size));
  Real* const values = memory.data() - kNoNode;
  Real* const arrays = values + program.nodes.size();

  const auto compute = [&](const Node& node, int i) {
    const auto [a, b, c] = node.operands;
    return value_of(program, inputs, arrays, node, i, values[a], values[b], values[c]);
  };
  for (const Stage& stage : program.stages) {
    for (const NodeId id : stage.scalars) {
      if (program.nodes[id].size > 0) fill_array(program, id, arrays);
      values[id] = compute(program.nodes[id], 0);
    }
    start_reductions(program, stage, values, arrays);
    for (int i = 0; i < std::max(stage.length, 1); ++i) {
      for (const NodeId id : stage.body) values[id] = compute(program.nodes[id], i);
      for (const NodeId id : stage.reductions) {
        fold(program, id, i, values[program.nodes[id].operands[0]], values, arrays);
      }
      for (const Output& output : stage.outputs) {
        out[element_at(output, program.indices, i)] += values[output.node];
      }
    }
  }
}

template void interpret(const Program&, const Inputs<float>&, float*);
template void interpret(const Program&, const Inputs<double>&, double*);
template void interpret(const Program&, const Inputs<Extended>&, Extended*);

}  // namespace swarmfit::formula
