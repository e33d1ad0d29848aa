// Chooses the instructions for a program, before bytecode.hpp gives them registers.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formula/instruction.hpp"
#include "formula/program.hpp"

namespace swarmfit::formula {

// Outputs are added to memory. A program of one loop can instead leave each block of them in
// registers, where a fit takes its sums.
enum class Outputs : std::uint8_t { added, in_registers };

// An instruction whose operands and target are still nodes.
struct Draft {
  Instruction instruction;
  std::array<NodeId, 3> operands{kNoNode, kNoNode, kNoNode};
  NodeId target = kNoNode;  // none if it writes to a place
};

struct DraftStage {
  std::vector<Draft> scalars;
  std::vector<Draft> body;
  int length = 0;
};

std::vector<DraftStage> draft(const Program& program, Outputs outputs);

}  // namespace swarmfit::formula
