// Translates a program into register bytecode for the SIMD back end.
#pragma once

#include <vector>

#include "formula/instruction.hpp"
#include "formula/program.hpp"

namespace swarmfit::formula {

// The program's outputs must all be scalars, or all be in one loop.
class Bytecode {
 public:
  explicit Bytecode(const Program& program);

  // Valid while this object lives.
  [[nodiscard]] Code code() const;

 private:
  std::vector<Instruction> instructions_;
  std::vector<Section> sections_;
  std::vector<Register> outputs_;
  std::vector<double> table_;
  int vectors_ = 0;
};

}  // namespace swarmfit::formula
