// Translates a program into register bytecode for the SIMD back end.
#pragma once

#include <vector>

#include "formula/drafts.hpp"
#include "formula/instruction.hpp"
#include "formula/program.hpp"

namespace swarmfit::formula {

class Bytecode {
 public:
  explicit Bytecode(const Program& program, Outputs outputs = Outputs::added);

  // Valid while this object lives.
  [[nodiscard]] Code code() const;

 private:
  std::vector<Instruction> instructions_;
  std::vector<Section> sections_;
  std::vector<Register> outputs_;
  std::vector<double> table_;
  std::vector<int> indices_;
  int vectors_ = 0;
};

}  // namespace swarmfit::formula
