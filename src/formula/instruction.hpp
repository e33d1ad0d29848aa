// Bytecode as the SIMD kernels see it: plain data.
//
// A register is one vector for a scalar node, or a block of them for the elements of a loop. An
// instruction works through a whole block, so decoding it costs next to nothing.
#pragma once

#include "portable/numeric/operations.hpp"

namespace swarmfit::formula {

// Small enough for a dozen registers to stay in the first-level cache.
inline constexpr int kBlockVectors = 32;

struct Register {
  int first = 0;  // in vectors
  int step = 0;   // 1 for a block, 0 for a scalar
};

// An instruction that is more than its `op`. Each saves a pass over a block, or writes to a place.
enum class Fusion : unsigned char {
  none,
  multiply_subtract,  // a * b - c
  subtract_product,   // c - a * b
  guarded_product,    // or_zero(a * b)
  sum_of_products,    // adds up a * b
  difference,         // what is at `place`, minus what is at `other`
  fill,               // sets `place.step` elements of an array to `value`
  scatter,            // folds a into `place`, by the reduction `op`
  scatter_twice,      // adds a to `place` and to `other`
  along_curve,        // `op`, of the arrays at `place` and `other`, which have `place.step` points
  routine,            // calls the one with the number `target`
};

// Machine code that stands for a run of instructions: see backends/simd/assembled.hpp.
using Routine = void (*)(void* registers, const void* point, void* out);

enum class Memory : unsigned char { point, table, shared, row, arrays, out };

// Element `offset + step * i`, or `offset + Code::indices[indices + i]` if `indices` is not
// negative.
struct Place {
  Memory memory = Memory::table;
  bool subtracts = false;  // for a scatter
  int offset = 0;
  int step = 0;
  int indices = -1;
};

// In a loop, `a` of a sum or a product is always a block.
struct Instruction {
  Op op = Op::constant;
  Fusion fusion = Fusion::none;
  int target = 0;
  Register a{};
  Register b{};
  Register c{};
  Place place{};
  Place other{};
  double value = 0;
};

// Instructions [scalars, body) run once, and [body, end) for each block of `length` elements.
struct Section {
  int scalars;
  int body;
  int end;
  int length;
};

struct Code {
  const Instruction* instructions;
  const Section* sections;
  int section_count;
  const Register* outputs;  // those that stay in registers, in the order of their offsets
  int output_count;
  const double* table;
  const int* indices;
  int vectors;  // of the arrays, which come first, and all registers
  const Routine* routines = nullptr;
};

}  // namespace swarmfit::formula
