// Runs a formula's bytecode, with a particle in each lane or with a data point in each.
#pragma once

#include <cstddef>

#include "backends/simd/elementary.hpp"
#include "backends/simd/kernels.hpp"
#include "formula/instruction.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

using formula::Code;
using formula::Instruction;
using formula::kBlockVectors;
using formula::Register;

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

  // Runs instructions [first, last) on `count` vectors, which is 1 for scalars. `load(instruction,
  // target, count)` serves those that read the point or the data.
  template <bool kScalars, class Load>
  SWARMFIT_MATH void run(int first, int last, int count, const Load& load) const {
    if constexpr (kScalars) count = 1;
    const Instruction* const end = code_.instructions + last;
    for (const Instruction* next = code_.instructions + first; next != end; ++next) {
      const Instruction& now = *next;
      switch (now.op) {
        case Op::constant:
          registers_[now.target] = Real(now.value);
          break;
        case Op::coordinate:
        case Op::table:
        case Op::shared:
        case Op::row:
          load(now, registers_ + now.target, count);
          break;
        case Op::sum:
          if constexpr (!kScalars)
            now.is_product ? add_up<true>(now, count) : add_up<false>(now, count);
          break;
#define SWARMFIT_CASE(name)             \
  case Op::name:                        \
    if constexpr (Op::name < Op::exp) { \
      map<Op::name>(now, count);        \
    } else {                            \
      map_apart<Op::name>(now, count);  \
    }                                   \
    break;
          SWARMFIT_PACKED_OPERATIONS(SWARMFIT_CASE)
#undef SWARMFIT_CASE
        default:
          rare(now, count);
      }
    }
  }

 private:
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
      if (now.op == Op::product) {
        *target = *target * a;
      } else if (is_reduction(now.op)) {
        *target =
            now.op == Op::least ? operate<Op::min>(*target, a, a) : operate<Op::max>(*target, a, a);
      } else {
        target[i] = lane_by_lane(a, a, [&](Real x, Real) {
          if (now.op != Op::lookup) return library_function(now.op, x);
          return Real(code_.table[now.offset + place_in_list(x, now.step)]);
        });
      }
    }
  }

  const Code& code_;
  P* registers_;
};

// Returns the program's only output, for a point in each lane.
template <class Real>
__attribute__((noinline, flatten)) Pack<Real> run_on_particles(const Code& code,
                                                               const PackOfPoints<Real>& points) {
  using P = Pack<Real>;
  const Machine<Real> machine(code);
  int first = 0;
  const auto load = [&](const Instruction& now, P* target, int count) {
    const std::ptrdiff_t step = now.step;
    const std::ptrdiff_t at = now.offset + step * first;
    if (now.op == Op::coordinate) {
      for (int i = 0; i < count; ++i)
        target[i] = P::load(points.coordinates + (at + step * i) * points.pitch);
    } else if (now.op == Op::table) {
      for (int i = 0; i < count; ++i) target[i] = Real(code.table[at + step * i]);
    } else {
      const Real* source = (now.op == Op::shared ? points.shared : points.row) + at;
      for (int i = 0; i < count; ++i) target[i] = source[step * i];
    }
  };
  for (int s = 0; s < code.section_count; ++s) {
    const formula::Section section = code.sections[s];
    first = 0;
    machine.template run<true>(section.scalars, section.body, 1, load);
    for (; first < section.length; first += kBlockVectors) {
      const int left = section.length - first;
      machine.template run<false>(section.body, section.end,
                                  left < kBlockVectors ? left : kBlockVectors, load);
    }
  }
  return machine.at(code.outputs[0]);
}

// For a fit's program of one loop over `terms` data points, whose tables are padded to whole
// vectors. Calls `use(machine, first_point, vectors)` for each block.
template <class Use>
SWARMFIT_MATH void run_on_data(const DataJob& job, const Use& use) {
  using P = Pack<double>;
  const Code& code = *job.code;
  const Machine<double> machine(code);
  int first = 0;
  const auto load = [&](const Instruction& now, P* target, int count) {
    const double* source = (now.op == Op::shared ? job.shared : job.row) + now.offset;
    if (now.op == Op::coordinate || now.step == 0) {
      *target = now.op == Op::coordinate ? job.point[now.offset] : *source;
      return;
    }
    for (int i = 0; i < count; ++i) target[i] = P::load(source + first + i * P::kLanes);
  };
  const formula::Section section = code.sections[0];
  machine.run<true>(section.scalars, section.body, 1, load);
  for (; first < section.length; first += kBlockVectors * P::kLanes) {
    const int left = (section.length - first - 1) / P::kLanes + 1;
    const int count = left < kBlockVectors ? left : kBlockVectors;
    machine.run<false>(section.body, section.end, count, load);
    use(machine, first, count);
  }
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
