// Assigns registers in one scan, by each value's last use.
#include "formula/bytecode.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace swarmfit::formula {
namespace {

class Registers {
 public:
  explicit Registers(int first) : vectors_(first) {}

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
  int vectors_;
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
      if (draft.target != kNoNode && program.nodes[draft.target].length > 0)
        live[draft.target] = false;
      for (const NodeId input : draft.operands) {
        if (input == kNoNode) continue;
        const bool outlives_loop = at >= section.body && program.nodes[input].length == 0;
        if (!live[input]) released[outlives_loop ? section.end - 1 : at].push_back(input);
        live[input] = true;
      }
    }
  }
  return released;
}

}  // namespace

Bytecode::Bytecode(const Program& program, Outputs outputs)
    : table_(program.table), indices_(program.indices) {
  std::vector<Draft> drafts;
  const auto append = [&](const std::vector<Draft>& more) {
    drafts.insert(drafts.end(), more.begin(), more.end());
    return static_cast<int>(drafts.size());
  };
  for (const DraftStage& stage : draft(program, outputs)) {
    const Section section{append({}), append(stage.scalars), append(stage.body), stage.length};
    if (section.end > section.scalars) sections_.push_back(section);
  }
  std::vector<Output> kept;
  if (outputs == Outputs::in_registers) kept = program.last_loop().outputs;

  const auto released = last_uses(program, drafts, sections_, kept);
  Registers registers(program.array_size);
  std::vector<Register> places(program.nodes.size());
  const auto place_of = [&](NodeId id) { return id == kNoNode ? Register{} : places[id]; };
  for (std::size_t at = 0; at < drafts.size(); ++at) {
    auto [instruction, operands, target] = drafts[at];
    instruction.a = place_of(operands[0]);
    instruction.b = place_of(operands[1]);
    instruction.c = place_of(operands[2]);
    for (const NodeId id : released[at]) registers.release(places[id]);
    if (target != kNoNode && !is_reduction(instruction.op)) {
      places[target] = registers.take(program.nodes[target].length > 0);
    }
    if (target != kNoNode) instruction.target = places[target].first;
    instructions_.push_back(instruction);
  }
  vectors_ = registers.vectors();
  std::ranges::sort(kept, {}, &Output::offset);
  for (const Output& output : kept) outputs_.push_back(places[output.node]);
}

Code Bytecode::code() const {
  return {instructions_.data(),
          sections_.data(),
          static_cast<int>(sections_.size()),
          outputs_.data(),
          static_cast<int>(outputs_.size()),
          table_.data(),
          indices_.data(),
          vectors_};
}

}  // namespace swarmfit::formula
