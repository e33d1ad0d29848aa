#include "formula/block_interpreter.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/work_sharing.hpp"

namespace swarmfit::formula {
namespace {

// A block's columns stay in the first cache. A tile bounds the memory for a very long loop.
constexpr int kBlock = 32;
constexpr int kTile = 128 * kBlock;

double* at_least(std::vector<double>& memory, std::size_t size) {
  if (memory.size() < size) memory.resize(size);
  return memory.data();
}

}  // namespace

BlockInterpreter::BlockInterpreter(Program program) : program_(std::move(program)) {
  for (const Stage& stage : program_.stages) {
    Loop& loop = loops_.emplace_back();
    std::map<NodeId, int> columns;
    for (const NodeId id : stage.body) columns.emplace(id, columns.size());
    const auto column_of = [&](NodeId id) {
      const auto [entry, is_new] = columns.emplace(id, columns.size());
      if (is_new) loop.scalars.push_back(id);
      return entry->second;
    };
    for (const NodeId id : stage.body) {
      const Node& node = program_.nodes[id];
      std::array<int, 3>& operands = loop.operands.emplace_back();
      if (!is_load(node.op)) std::ranges::transform(node.inputs(), operands.begin(), column_of);
    }
    for (const NodeId id : stage.reductions) {
      loop.results.push_back(column_of(program_.nodes[id].operands[0]));
    }
    for (const Output& output : stage.outputs) loop.results.push_back(column_of(output.node));
    // The estimate is for SIMD, and the C library's functions take longer.
    loop.work = 2 * program_.work_of(stage.body);
  }
}

// Writes the results element after element.
void BlockInterpreter::compute_block(std::size_t stage, const Inputs<double>& inputs,
                                     const double* values, int first, int count,
                                     double* results) const {
  const std::vector<NodeId>& body = program_.stages[stage].body;
  const Loop& loop = loops_[stage];
  const double* const arrays = values + program_.nodes.size();
  thread_local std::vector<double> memory;
  double* const columns = at_least(memory, (body.size() + loop.scalars.size()) * kBlock);
  const auto column = [&](std::size_t k) { return columns + k * kBlock; };
  const auto gather = [&](const double* from, const Node& node, double* to) {
    for (int i = 0; i < count; ++i) to[i] = from[element_at(node, program_.indices, first + i)];
  };
  for (std::size_t k = 0; k < loop.scalars.size(); ++k) {
    std::fill_n(column(body.size() + k), count, values[loop.scalars[k]]);
  }
  for (std::size_t k = 0; k < body.size(); ++k) {
    const Node& node = program_.nodes[body[k]];
    const double* a = column(loop.operands[k][0]);
    const double* b = column(loop.operands[k][1]);
    const double* c = column(loop.operands[k][2]);
    double* to = column(k);
    switch (node.op) {
#define SWARMFIT_CASE(name)                                                      \
  case Op::name:                                                                 \
    for (int i = 0; i < count; ++i) to[i] = operate<Op::name>(a[i], b[i], c[i]); \
    break;
      SWARMFIT_PACKED_OPERATIONS(SWARMFIT_CASE)
#undef SWARMFIT_CASE
      case Op::coordinate:
        gather(inputs.point, node, to);
        break;
      case Op::table:
        gather(program_.table.data(), node, to);
        break;
      case Op::stored:
        gather(arrays + program_.array_start[node.operands[0]], node, to);
        break;
      default:
        for (int i = 0; i < count; ++i) {
          to[i] = value_of(program_, inputs, arrays, node, first + i, a[i], b[i], c[i]);
        }
    }
  }
  for (int i = 0; i < count; ++i) {
    for (const int k : loop.results) *results++ = column(k)[i];
  }
}

void BlockInterpreter::run(const Inputs<double>& inputs, double* out) const {
  thread_local std::vector<double> value_memory;
  thread_local std::vector<double> result_memory;
  // One place is spare, for operands that a node lacks. The arrays follow the values.
  double* const values =
      at_least(value_memory, program_.nodes.size() + 1 + program_.array_size) - kNoNode;
  double* const arrays = values + program_.nodes.size();
  for (std::size_t s = 0; s < loops_.size(); ++s) {
    const Stage& stage = program_.stages[s];
    for (const NodeId id : stage.scalars) {
      const auto [a, b, c] = program_.nodes[id].operands;
      values[id] = value_of(program_, inputs, arrays, program_.nodes[id], 0, values[a], values[b],
                            values[c]);
    }
    if (stage.length == 0) {
      for (const Output& output : stage.outputs) out[output.offset] += values[output.node];
    }
    start_reductions(program_, stage, values, arrays);
    const std::size_t width = loops_[s].results.size();
    for (int tile = 0; tile < stage.length; tile += kTile) {
      const int count = std::min(kTile, stage.length - tile);
      double* const results = at_least(result_memory, count * width);
      const auto compute_blocks = [&](std::size_t first, std::size_t last) {
        for (auto i = static_cast<int>(first * kBlock); std::cmp_less(i, last * kBlock);
             i += kBlock) {
          compute_block(s, inputs, values, tile + i, std::min(kBlock, count - i),
                        results + i * width);
        }
      };
      share_loop((count - 1) / kBlock + 1, loops_[s].work * count, std::cref(compute_blocks));
      // One thread takes the sums, in the reference's order.
      const double* result = results;
      for (int i = tile; i < tile + count; ++i) {
        for (const NodeId id : stage.reductions) fold(program_, id, i, *result++, values, arrays);
        for (const Output& output : stage.outputs) {
          out[element_at(output, program_.indices, i)] += *result++;
        }
      }
    }
  }
}

}  // namespace swarmfit::formula
