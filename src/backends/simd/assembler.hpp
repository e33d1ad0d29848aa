// Turns scalar bytecode into x86 instructions on packs of doubles, for AVX2 and AVX-512.
//
// The bytecode's registers are *slots* in memory here. The CPU's vector registers cache them, and
// the value that is needed last gives way (Belady, 1966).
#pragma once

#include <xbyak/xbyak.h>

#include <array>
#include <limits>
#include <span>
#include <vector>

#include "formula/instruction.hpp"

namespace swarmfit::backends::simd {

class Assembler : private Xbyak::CodeGenerator {
 public:
  // For each operand, and for the target: the next instruction that reads its value.
  struct NextUses {
    std::array<int, 3> operands;
    int target;
  };
  static constexpr int kNever = std::numeric_limits<int>::max();

  Assembler(std::size_t instructions, int lanes);

  // How many operands it reads. Negative if it must be left to the interpreter.
  static int operands_of(const formula::Instruction& now);
  static std::vector<NextUses> next_uses(std::span<const formula::Instruction> all, int slots);

  formula::Routine routine(std::span<const formula::Instruction> run,
                           std::span<const NextUses> uses);
  // Makes the routines executable, and their memory read-only. False if the system forbids it.
  bool seal() { return setProtectModeRE(false); }

 private:
  struct Cached {
    int slot = -1;
    int next_use = kNever;
    bool is_stored = true;
  };

  [[nodiscard]] Xbyak::Xmm vector(int number) const;
  [[nodiscard]] Xbyak::Address pack_at(const Xbyak::Reg64& base, int place) const;
  void broadcast(const Xbyak::Xmm& target, double value);
  void write_back(int number);
  int take_register();
  int fetch(int slot);
  void translate(const formula::Instruction& now, const NextUses& uses);
  void compute(const formula::Instruction& now, const Xbyak::Xmm& target, const Xbyak::Xmm& a,
               const Xbyak::Xmm& b);

  int lanes_;
  std::vector<Cached> cache_;  // for each vector register but the last two
  Xbyak::Xmm spare_;
  Xbyak::Xmm minus_zero_;
};

}  // namespace swarmfit::backends::simd
