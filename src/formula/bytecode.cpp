// Fuses multiplies with adds, and then assigns registers in one scan, by each value's last use.
#include "formula/bytecode.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace swarmfit::formula {
namespace {

// An instruction before registers are assigned: its operands are still nodes.
struct Draft {
  Node node;
  NodeId target;
  bool in_loop;
};

class Drafter {
 public:
  explicit Drafter(const Program& program)
      : program_(program), uses_(program.nodes.size()), fused_(program.nodes.size()) {
    for (const Node& node : program.nodes) {
      for (const NodeId input : node.inputs()) ++uses_[input];
    }
    for (const Stage& stage : program.stages) {
      for (const Output& output : stage.outputs) ++uses_[output.node];
    }
    for (const Node& node : program.nodes) {
      if (const int which = product_in(node); which >= 0) fused_[node.operands[which]] = true;
    }
  }

  void append(const std::vector<NodeId>& nodes, bool in_loop, std::vector<Draft>& drafts) const {
    for (const NodeId id : nodes) {
      if (fused_[id]) continue;
      Node node = program_.nodes[id];
      if (const int which = product_in(node); which >= 0) {
        const auto [a, b, c] = program_.nodes[node.operands[which]].operands;
        node.operands = {a, b, node.operands[1 - which]};
        if (node.op == Op::add) node.op = Op::multiply_add;
      }
      drafts.push_back({node, id, in_loop});
    }
  }

 private:
  // The operand that can be fused into this node: a product that nothing else uses. -1 if there is
  // none.
  [[nodiscard]] int product_in(const Node& node) const {
    if (node.op != Op::add && node.op != Op::sum) return -1;
    for (int which = 0; which < std::ssize(node.inputs()); ++which) {
      const NodeId id = node.operands[which];
      const Node& input = program_.nodes[id];
      if (input.op == Op::multiply && uses_[id] == 1 && input.length >= node.length) return which;
    }
    return -1;
  }

  const Program& program_;
  std::vector<int> uses_;
  std::vector<bool> fused_;
};

class Registers {
 public:
  Register take(bool is_block) {
    std::vector<int>& free = free_[is_block ? 1 : 0];
    if (free.empty()) {
      free.push_back(vectors_);
      vectors_ += is_block ? kBlockVectors : 1;
    }
    const Register taken{free.back(), is_block ? 1 : 0};
    free.pop_back();
    return taken;
  }

  void release(Register done) { free_[done.step].push_back(done.first); }
  [[nodiscard]] int vectors() const { return vectors_; }

 private:
  std::array<std::vector<int>, 2> free_;
  int vectors_ = 0;
};

// For each draft, the nodes whose registers are free once it has run. A scalar that a loop reads
// is needed again for the next block.
std::vector<std::vector<NodeId>> last_uses(const Program& program, const std::vector<Draft>& drafts,
                                           const std::vector<Section>& sections,
                                           const std::vector<Output>& outputs) {
  std::vector<std::vector<NodeId>> released(drafts.size());
  std::vector<bool> live(program.nodes.size());
  for (const Output& output : outputs) live[output.node] = true;
  for (const Section& section : sections | std::views::reverse) {
    for (int at = section.end - 1; at >= section.scalars; --at) {
      const Draft& draft = drafts[at];
      // Another loop may compute the same node anew.
      if (draft.node.length > 0) live[draft.target] = false;
      for (const NodeId input : draft.node.inputs()) {
        const bool outlives_loop = draft.in_loop && program.nodes[input].length == 0;
        if (!live[input]) released[outlives_loop ? section.end - 1 : at].push_back(input);
        live[input] = true;
      }
    }
  }
  return released;
}

}  // namespace

Bytecode::Bytecode(const Program& program) : table_(program.table) {
  const Drafter drafter(program);
  std::vector<Draft> drafts;
  std::vector<Output> outputs;
  const auto here = [&] { return static_cast<int>(drafts.size()); };
  for (const Stage& stage : program.stages) {
    const int scalars = here();
    drafter.append(stage.scalars, false, drafts);
    for (const NodeId id : stage.reductions) {
      drafts.push_back({{.value = start_of<double>(program.nodes[id].op)}, id, false});
    }
    const int body = here();
    // Keeping the graph's order puts a reduction soon after its operand, which frees that register
    // early.
    std::vector<NodeId> loop(stage.body.size() + stage.reductions.size());
    std::ranges::merge(stage.body, stage.reductions, loop.begin());
    drafter.append(loop, true, drafts);
    if (here() > scalars) sections_.push_back({scalars, body, here(), stage.length});
    outputs.insert(outputs.end(), stage.outputs.begin(), stage.outputs.end());
  }

  const auto released = last_uses(program, drafts, sections_, outputs);
  Registers registers;
  std::vector<Register> places(program.nodes.size());
  const auto place_of = [&](NodeId id) { return id == kNoNode ? Register{} : places[id]; };
  for (std::size_t at = 0; at < drafts.size(); ++at) {
    const auto& [node, target, in_loop] = drafts[at];
    const auto [a, b, c] = node.operands;
    Instruction instruction{node.op,     b != kNoNode, 0,         place_of(a), place_of(b),
                            place_of(c), node.offset,  node.step, node.value};
    for (const NodeId id : released[at]) registers.release(places[id]);
    if (!is_reduction(node.op)) places[target] = registers.take(in_loop);
    instruction.target = places[target].first;
    instructions_.push_back(instruction);
  }
  vectors_ = registers.vectors();
  std::ranges::sort(outputs, {}, &Output::offset);
  for (const Output& output : outputs) outputs_.push_back(places[output.node]);
}

Code Bytecode::code() const {
  return {instructions_.data(),
          sections_.data(),
          static_cast<int>(sections_.size()),
          outputs_.data(),
          static_cast<int>(outputs_.size()),
          table_.data(),
          vectors_};
}

}  // namespace swarmfit::formula
