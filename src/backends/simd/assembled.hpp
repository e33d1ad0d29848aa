// Bytecode in which each run of plain arithmetic has become one routine of machine code.
//
// A loop spreads the cost of decoding an instruction over a block of elements. A step of
// differential equations has thousands of instructions and no loop, so decoding would take most of
// its time.
#pragma once

#include <memory>
#include <vector>

#include "backends/simd/kernels.hpp"
#include "formula/bytecode.hpp"

namespace swarmfit::backends::simd {

class Assembler;

class Assembled {
 public:
  // The bytecode must outlive this. It stays as it is without AVX2, or without executable memory.
  Assembled(const formula::Bytecode& bytecode, const Kernels& kernels);

  // For `formula_costs` of those kernels, with coordinates that are one pack apart.
  [[nodiscard]] const formula::Code& code() const { return code_; }

 private:
  void add_scalars(const formula::Section& section);

  formula::Code code_;
  std::shared_ptr<Assembler> assembler_;
  std::vector<formula::Instruction> instructions_;
  std::vector<formula::Section> sections_;
  std::vector<formula::Routine> routines_;
};

}  // namespace swarmfit::backends::simd
