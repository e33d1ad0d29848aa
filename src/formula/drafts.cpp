// Each node takes in the operands that it can fuse with. Whatever is then unused is dropped.
#include "formula/drafts.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <utility>

namespace swarmfit::formula {
namespace {

class Drafter {
 public:
  Drafter(const Program& program, Outputs outputs)
      : program_(program), nodes_(program.nodes), outputs_(outputs), uses_(nodes_.size()) {
    for (const Node& node : nodes_) {
      for (const NodeId input : node.inputs()) ++uses_[input];
    }
    for (const Stage& stage : program.stages) {
      for (const Output& output : stage.outputs) ++uses_[output.node];
    }
  }

  [[nodiscard]] DraftStage draft(const Stage& stage) const {
    DraftStage result{{}, {}, stage.length};
    for (const NodeId id : stage.scalars) result.scalars.push_back(compute(id));
    // What consumes a node comes right after it, which frees that register early.
    std::map<NodeId, std::vector<Draft>> consumers;
    for (const NodeId id : stage.reductions) {
      result.scalars.push_back(start(id));
      consume(accumulate(id), consumers);
    }
    for (const Output& output : stage.outputs) {
      if (outputs_ == Outputs::in_registers) break;
      const Place place{Memory::out, false, output.offset, output.step, output.indices};
      consume(scatter(Op::sum, output.node, place), consumers);
    }
    std::vector<Draft>& drafts = stage.length > 0 ? result.body : result.scalars;
    for (const NodeId id : stage.body) {
      drafts.push_back(compute(id));
      if (auto ready = consumers.extract(id))
        std::ranges::copy(ready.mapped(), std::back_inserter(drafts));
    }
    for (const auto& [scalar, rest] : consumers)
      std::ranges::copy(rest, std::back_inserter(drafts));
    return result;
  }

 private:
  [[nodiscard]] Place place_of(const Node& load) const {
    Place place{Memory::table, false, load.offset, load.step, load.indices};
    if (load.op == Op::coordinate) place.memory = Memory::point;
    if (load.op == Op::shared) place.memory = Memory::shared;
    if (load.op == Op::row) place.memory = Memory::row;
    if (load.op == Op::stored) {
      place.memory = Memory::arrays;
      place.offset += program_.array_start[load.operands[0]];
    }
    return place;
  }

  // A product that only `user` needs, and that would not be computed more often inside it.
  [[nodiscard]] bool is_own_product(NodeId id, const Node& user) const {
    return nodes_[id].op == Op::multiply && uses_[id] == 1 && nodes_[id].length >= user.length;
  }

  // The operands of a sum or a product, with a vector first.
  [[nodiscard]] std::array<NodeId, 3> ordered(const Node& node, NodeId third = kNoNode) const {
    auto [a, b, c] = node.operands;
    if (nodes_[a].length == 0) std::swap(a, b);
    return {a, b, third};
  }

  [[nodiscard]] bool is_gather(NodeId id) const {
    return nodes_[id].indices != kAffine &&
           (nodes_[id].op == Op::coordinate || nodes_[id].op == Op::stored);
  }

  // An array has its registers already, since the arrays are the first of them.
  [[nodiscard]] Draft along_curve(NodeId id) const {
    const Node& node = nodes_[id];
    const auto array = [&](NodeId which) {
      return Place{Memory::arrays, false, program_.array_start[which], node.step};
    };
    Instruction now{.op = node.op, .fusion = Fusion::along_curve, .place = array(node.operands[0])};
    if (node.op == Op::pick) return {now, {node.operands[1], kNoNode, kNoNode}, id};
    if (node.op == Op::convolve) now.other = array(node.operands[1]);
    now.target = program_.array_start[id];
    return {now};
  }

  [[nodiscard]] Draft compute(NodeId id) const {
    const Node& node = nodes_[id];
    if (spans_curve(node.op)) return along_curve(id);
    const auto [a, b, c] = node.operands;
    Draft draft{{.op = node.op, .place = place_of(node), .value = node.value}, node.operands, id};
    Instruction& now = draft.instruction;
    if (is_load(node.op)) draft.operands[0] = kNoNode;
    if (node.op == Op::add || node.op == Op::multiply) draft.operands = ordered(node);
    if (node.op == Op::or_zero && is_own_product(a, node)) {
      now.fusion = Fusion::guarded_product;
      draft.operands = ordered(nodes_[a]);
    }
    if (node.op != Op::add && node.op != Op::subtract) return draft;
    if (const bool is_first = is_own_product(a, node); is_first || is_own_product(b, node)) {
      draft.operands = is_first ? ordered(nodes_[a], b) : ordered(nodes_[b], a);
      now.op = Op::multiply_add;
      if (node.op == Op::subtract) {
        now.fusion = is_first ? Fusion::multiply_subtract : Fusion::subtract_product;
      }
    } else if (node.op == Op::subtract && is_gather(a) && is_gather(b)) {
      return {{.fusion = Fusion::difference,
               .place = place_of(nodes_[a]),
               .other = place_of(nodes_[b])},
              {kNoNode, kNoNode, kNoNode},
              id};
    }
    return draft;
  }

  [[nodiscard]] Draft start(NodeId reduction) const {
    const Node& node = nodes_[reduction];
    const auto value = start_of<double>(node.op);
    if (node.size == 0) return {.instruction = {.value = value}, .target = reduction};
    const Place array{Memory::arrays, false, program_.array_start[reduction], node.size};
    return {{.fusion = Fusion::fill, .place = array, .value = value}};
  }

  [[nodiscard]] Draft accumulate(NodeId reduction) const {
    const Node& node = nodes_[reduction];
    const NodeId term = node.operands[0];
    if (node.size > 0) {
      const int offset = program_.array_start[reduction] + node.offset;
      return scatter(node.op, term, {Memory::arrays, false, offset, node.step, node.indices});
    }
    if (node.op == Op::sum && is_own_product(term, node)) {
      return {{node.op, Fusion::sum_of_products}, nodes_[term].operands, reduction};
    }
    return {{node.op}, node.operands, reduction};
  }

  [[nodiscard]] Draft scatter(Op reduction, NodeId term, Place place) const {
    place.subtracts = reduction == Op::sum && nodes_[term].op == Op::negate;
    if (place.subtracts) term = nodes_[term].operands[0];
    return {{.op = reduction, .fusion = Fusion::scatter, .place = place}, {term, kNoNode, kNoNode}};
  }

  // The gradient of a difference goes to two lists, and one instruction serves both.
  void consume(const Draft& draft, std::map<NodeId, std::vector<Draft>>& consumers) const {
    const auto adds_by_list = [](const Instruction& now) {
      return now.fusion == Fusion::scatter && now.op == Op::sum && now.place.indices != kAffine;
    };
    const NodeId term =
        draft.target == kNoNode ? draft.operands[0] : nodes_[draft.target].operands[0];
    std::vector<Draft>& drafts = consumers[term];
    if (drafts.empty() || !adds_by_list(drafts.back().instruction) ||
        !adds_by_list(draft.instruction) || nodes_[term].length == 0) {
      drafts.push_back(draft);
      return;
    }
    Instruction& both = drafts.back().instruction;
    both.fusion = Fusion::scatter_twice;
    both.other = draft.instruction.place;
    // The machine adds up a run of equal indices in a register, but only for the first place.
    const int length = nodes_[term].length;
    if (repeats(both.other, length) > repeats(both.place, length))
      std::swap(both.place, both.other);
  }

  [[nodiscard]] int repeats(const Place& place, int length) const {
    const int* list = &program_.indices[place.indices];
    int count = 0;
    for (int i = 1; i < length; ++i) count += list[i] == list[i - 1] ? 1 : 0;
    return count;
  }

  const Program& program_;
  const std::vector<Node>& nodes_;
  Outputs outputs_;
  std::vector<int> uses_;
};

// Walks backwards. `needed` has the nodes that later instructions read.
void drop_unused(const Program& program, std::vector<Draft>& drafts, std::vector<bool>& needed) {
  auto kept = drafts.end();
  for (const Draft& draft : drafts | std::views::reverse) {
    if (draft.target != kNoNode) {
      if (!needed[draft.target]) continue;
      // Another loop computes the same vector anew.
      if (program.nodes[draft.target].length > 0) needed[draft.target] = false;
    }
    for (const NodeId input : draft.operands) {
      if (input != kNoNode) needed[input] = true;
    }
    *--kept = draft;
  }
  drafts.erase(drafts.begin(), kept);
}

}  // namespace

std::vector<DraftStage> draft(const Program& program, Outputs outputs) {
  const Drafter drafter(program, outputs);
  std::vector<DraftStage> stages;
  std::vector<bool> needed(program.nodes.size());
  for (const Stage& stage : program.stages) {
    stages.push_back(drafter.draft(stage));
    for (const Output& output : stage.outputs)
      needed[output.node] = outputs == Outputs::in_registers;
  }
  for (DraftStage& stage : stages | std::views::reverse) {
    drop_unused(program, stage.body, needed);
    drop_unused(program, stage.scalars, needed);
  }
  return stages;
}

}  // namespace swarmfit::formula
