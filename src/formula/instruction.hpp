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

// With `is_product`, a `sum` adds up a * b. A load has the `offset` and `step` of its node.
struct Instruction {
  Op op;
  bool is_product;
  int target;
  Register a;
  Register b;
  Register c;
  int offset;
  int step;
  double value;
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
  const Register* outputs;  // in the order of their offsets
  int output_count;
  const double* table;
  int vectors;  // of all registers
};

}  // namespace swarmfit::formula
