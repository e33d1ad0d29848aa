// A program is the part of a graph that some outputs need, sorted into stages of scalars and loops.
// The reference back end interprets it, and bytecode.hpp and the GPU translate it.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "formula/graph.hpp"

namespace swarmfit::formula {

// Adds the node's element i to `out` at its place. A length of 0 means one number. With a longer
// one, a scalar node is added to each element.
struct Output {
  NodeId node;
  int offset = 0;
  int length = 0;
  int step = 1;
  int indices = kAffine;
};

// First the scalars; then, for each of `length` elements, the body, the reductions and the outputs.
struct Stage {
  std::vector<NodeId> scalars;
  int length = 0;
  std::vector<NodeId> body;
  std::vector<NodeId> reductions;
  std::vector<Output> outputs;
};

struct Program {
  // The last stage has no loop, and has the scalar outputs.
  Program(const Graph& graph, std::span<const Output> outputs);

  // Roughly the arithmetic operations in one run.
  [[nodiscard]] double work() const;
  [[nodiscard]] double work_of(std::span<const NodeId> ids) const;
  // The stage with the longest loop, whose passes a GPU's threads share out. Each thread has arrays
  // of its own, so if that loop fills one, this is the last stage, which has no loop.
  [[nodiscard]] const Stage& shared_stage() const;
  // Whether it has lists of indices or arrays.
  [[nodiscard]] bool gathers() const { return !indices.empty() || array_size > 0; }
  // For a fit's program, whose outputs are all in this loop.
  [[nodiscard]] const Stage& last_loop() const { return stages[stages.size() - 2]; }
  // Whether only the shared stage reads the point, its pass i reads only coordinate i, and nothing
  // is gathered.
  [[nodiscard]] bool is_elementwise(int dimensions) const;

  // Where in the scratch memory pass i of a `stored` load reads, and of an array writes.
  [[nodiscard]] int scratch_at(NodeId array, const Node& place, int i) const {
    return array_start[array] + element_at(place, indices, i);
  }

  std::vector<Node> nodes;
  std::vector<double> table;
  std::vector<int> indices;  // the lists of all places
  std::vector<Stage> stages;
  // The arrays follow each other in `array_size` numbers of scratch memory.
  std::vector<int> array_start;  // for each node
  int array_size = 0;
  bool spans_curve = false;  // one of its operations does

 private:
  void copy_lists(const Graph& graph);
  void copy_tables(const Graph& graph);
};

// Appends an output for each piece. They fill consecutive places, starting at `offset`.
void append_outputs(std::span<const Expr> pieces, int offset, std::vector<Output>& outputs);

// What a program reads.
template <class Real>
struct Inputs {
  const Real* point = nullptr;
  const Real* shared = nullptr;
  const Real* row = nullptr;
};

// Element i of a node, whose operands have the values a, b and c.
template <class Real>
[[gnu::always_inline]] inline Real value_of(const Program& program, const Inputs<Real>& inputs,
                                            const Real* arrays, const Node& node, int i, Real a,
                                            Real b, Real c) {
  const int at = is_load(node.op) ? element_at(node, program.indices, i) : 0;
  switch (node.op) {
    case Op::constant:
      return static_cast<Real>(node.value);
    case Op::coordinate:
      return inputs.point[at];
    case Op::table:
      return static_cast<Real>(program.table[at]);
    case Op::shared:
      return inputs.shared[at];
    case Op::row:
      return inputs.row[at];
    case Op::stored:
      return arrays[program.array_start[node.operands[0]] + at];
    case Op::lookup:
      return static_cast<Real>(program.table[node.offset + place_in_list(a, node.step)]);
    case Op::pick:
      return arrays[program.array_start[node.operands[0]] + place_in_list(b, node.step)];
    default:
      return operate(node.op, a, b, c);
  }
}

// Gives a stage's reductions their start values.
template <class Real>
void start_reductions(const Program& program, const Stage& stage, Real* values, Real* arrays) {
  for (const NodeId id : stage.reductions) {
    const Node& node = program.nodes[id];
    values[id] = start_of<Real>(node.op);
    std::fill_n(arrays + program.array_start[id], node.size, values[id]);
  }
}

// Pass i of a reduction.
template <class Real>
void fold(const Program& program, NodeId id, int i, Real term, Real* values, Real* arrays) {
  const Node& node = program.nodes[id];
  Real& total = node.size > 0 ? arrays[program.scratch_at(id, node, i)] : values[id];
  total = node.op == Op::sum ? total + term : operate(step_of(node.op), total, term, Real(0));
}

// Evaluates one node after another, with the C library's functions. It adds to `out`.
template <class Real>
void interpret(const Program& program, const Inputs<Real>& inputs, Real* out);

}  // namespace swarmfit::formula
