// Runs a formula's bytecode on registers of packs. Its caller decides what a lane is, and serves
// the instructions that have a place in memory.
#pragma once

#include <cstddef>

#include "backends/simd/elementary.hpp"
#include "backends/simd/kernels.hpp"
#include "formula/instruction.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

using formula::Code;
using formula::Fusion;
using formula::Instruction;
using formula::kBlockVectors;
using formula::Memory;
using formula::Place;
using formula::Register;

// Hides where a pointer came from. GCC would otherwise work it out anew for each element.
template <class T>
SWARMFIT_MATH T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

// One step of a reduction other than a sum.
template <class P>
SWARMFIT_MATH P fold_rarely(Op reduction, P total, P term) {
  if (reduction == Op::product) return total * term;
  return reduction == Op::least ? operate<Op::min>(total, term, term)
                                : operate<Op::max>(total, term, term);
}

template <class Real>
class Machine {
 public:
  using P = Pack<Real>;

  SWARMFIT_MATH explicit Machine(const Code& code)
      : code_(code),
        registers_(static_cast<P*>(thread_scratch(std::size_t{1} * code.vectors * sizeof(P)))) {}

  [[nodiscard]] SWARMFIT_MATH P at(Register source, int i = 0) const {
    return registers_[source.first + source.step * i];
  }

  // The arrays come first among the registers.
  [[nodiscard]] SWARMFIT_MATH P* registers() const { return registers_; }

  // Runs instructions [first, last) on `count` vectors, which is 1 for scalars. `access` has
  // `load(place, target, count)`, and `fused(instruction, count)` for the fusions with places.
  template <bool kScalars, class Access>
  SWARMFIT_MATH void run(int first, int last, int count, const Access& access) const {
    if constexpr (kScalars) count = 1;
    const Instruction* const end = code_.instructions + last;
    for (const Instruction* next = code_.instructions + first; next != end; ++next) {
      if (next->fusion == Fusion::none) {
        plain<kScalars>(*next, count, access);
      } else {
        fused<kScalars>(*next, count, access);
      }
    }
  }

 private:
  template <bool kScalars, class Access>
  SWARMFIT_MATH void plain(const Instruction& now, int count, const Access& access) const {
    switch (now.op) {
      case Op::constant:
        registers_[now.target] = Real(now.value);
        break;
      case Op::coordinate:
      case Op::table:
      case Op::shared:
      case Op::row:
      case Op::stored:
        access.load(now.place, registers_ + now.target, count);
        break;
      case Op::sum:
        if constexpr (!kScalars) add_up<false>(now, count);
        break;
#define SWARMFIT_CASE(name)                    \
  case Op::name:                               \
    operation<Op::name, kScalars>(now, count); \
    break;
        SWARMFIT_PACKED_OPERATIONS(SWARMFIT_CASE)
#undef SWARMFIT_CASE
      default:
        rare(now, count);
    }
  }

  template <bool kScalars, class Access>
  SWARMFIT_MATH void fused(const Instruction& now, int count, const Access& access) const {
    switch (now.fusion) {
      case Fusion::multiply_subtract:
        arithmetic<kScalars, 3>(now, count, [](P a, P b, P c) { return a * b - c; });
        break;
      case Fusion::subtract_product:
        arithmetic<kScalars, 3>(now, count, [](P a, P b, P c) { return c - a * b; });
        break;
      case Fusion::guarded_product:
        arithmetic<kScalars, 2>(now, count,
                                [](P a, P b, P) { return operate<Op::or_zero>(a * b, a, a); });
        break;
      case Fusion::sum_of_products:
        if constexpr (!kScalars) add_up<true>(now, count);
        break;
      default:
        access.fused(now, count);
    }
  }

  template <Op kOp, bool kScalars>
  SWARMFIT_MATH void operation(const Instruction& now, int count) const {
    const auto f = [](P a, P b, P c) { return operate<kOp>(a, b, c); };
    if constexpr (kOp == Op::add || kOp == Op::multiply || kOp == Op::multiply_add) {
      arithmetic<kScalars, kOp == Op::multiply_add ? 3 : 2>(now, count, f);
    } else if constexpr (kOp == Op::subtract) {
      now.a.step == 0 && !kScalars ? sweep<false, true, false>(now, count, f)
                                   : arithmetic<kScalars, 2>(now, count, f);
    } else if constexpr (kOp < Op::exp) {
      map<kOp>(now, count);
    } else {
      map_apart<kOp>(now, count);
    }
  }

  // The cheapest operations have a loop for each way to mix blocks and scalars, since stepping
  // through three pointers would cost more than they do.
  template <bool kScalars, int kOperands, class F>
  SWARMFIT_MATH void arithmetic(const Instruction& now, int count, const F& f) const {
    if constexpr (kScalars) {
      sweep<false, false, false>(now, 1, f);
    } else if (kOperands == 3 && now.c.step != 0) {
      now.b.step != 0 ? sweep<true, true, true>(now, count, f)
                      : sweep<true, false, true>(now, count, f);
    } else {
      now.b.step != 0 ? sweep<true, true, false>(now, count, f)
                      : sweep<true, false, false>(now, count, f);
    }
  }

  // The flags say which operands are blocks.
  template <bool kA, bool kB, bool kC, class F>
  SWARMFIT_MATH void sweep(const Instruction& now, int count, const F& f) const {
    P* target = registers_ + now.target;
    const P* a = registers_ + now.a.first;
    const P* b = registers_ + now.b.first;
    const P* c = registers_ + now.c.first;
    const P first_a = *a;
    const P first_b = *b;
    const P first_c = *c;
    const auto advance = [&](int vectors) {
#pragma GCC unroll 8
      for (int i = 0; i < vectors; ++i) {
        target[i] = f(kA ? a[i] : first_a, kB ? b[i] : first_b, kC ? c[i] : first_c);
      }
      target = opaque(target + vectors);
      if constexpr (kA) a = opaque(a + vectors);
      if constexpr (kB) b = opaque(b + vectors);
      if constexpr (kC) c = opaque(c + vectors);
    };
    for (; count >= 8; count -= 8) advance(8);
    if ((count & 4) != 0) advance(4);
    if ((count & 2) != 0) advance(2);
    if ((count & 1) != 0) advance(1);
  }

  template <Op kOp>
  SWARMFIT_MATH void map(const Instruction& now, int count) const {
    P* target = registers_ + now.target;
    const P* a = registers_ + now.a.first;
    const P* b = registers_ + now.b.first;
    const P* c = registers_ + now.c.first;
    const std::ptrdiff_t a_step = now.a.step;
    const std::ptrdiff_t b_step = now.b.step;
    const std::ptrdiff_t c_step = now.c.step;
#pragma GCC unroll 1
    for (const P* end = target + count; target != end; ++target) {
      *target = operate<kOp>(*a, *b, *c);
      a += a_step;
      b += b_step;
      c += c_step;
    }
  }

  // Out of line, so that the code of a long function such as exp exists only once.
  template <Op kOp>
  __attribute__((noinline, flatten)) void map_apart(const Instruction& now, int count) const {
    map<kOp>(now, count);
  }

  // Four independent sums, because an addition takes four cycles.
  template <bool kProduct>
  SWARMFIT_MATH void add_up(const Instruction& now, int count) const {
    const Register a = now.a;
    const Register b = now.b;
    const auto term = [&](int i) { return kProduct ? at(a, i) * at(b, i) : at(a, i); };
    Array<P, 4> sums{};
    int i = 0;
    for (; i + 4 <= count; i += 4) {
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) sums[k] = sums[k] + term(i + k);
    }
    for (; i < count; ++i) sums[0] = sums[0] + term(i);
    registers_[now.target] = registers_[now.target] + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  __attribute__((noinline, flatten)) void rare(const Instruction& now, int count) const {
    P* target = registers_ + now.target;
    for (int i = 0; i < count; ++i) {
      const P a = at(now.a, i);
      if (is_reduction(now.op)) {
        *target = fold_rarely(now.op, *target, a);
      } else {
        target[i] = lane_by_lane(a, a, [&](Real x, Real) {
          if (now.op != Op::lookup) return library_function(now.op, x);
          return Real(code_.table[now.place.offset + place_in_list(x, now.place.step)]);
        });
      }
    }
  }

  const Code& code_;
  P* registers_;
};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
