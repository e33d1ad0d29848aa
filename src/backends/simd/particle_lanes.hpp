// Runs bytecode with a particle in each lane. All lanes have the same indices, so a gather or a
// scatter moves whole vectors.
#pragma once

#include <cstddef>

#include "backends/simd/machine.hpp"
#include "portable/numeric/convolution.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

template <class Real>
class ParticleLanes {
 public:
  using P = Pack<Real>;

  SWARMFIT_MATH ParticleLanes(const Code& code, const PackOfPoints<Real>& points, Real* out)
      : code_(code), machine_(code), points_(points), out_(out) {}

  SWARMFIT_MATH void run() {
    for (int s = 0; s < code_.section_count; ++s) {
      const formula::Section section = code_.sections[s];
      first_ = 0;
      machine_.template run<true>(section.scalars, section.body, 1, *this);
      for (; first_ < section.length; first_ += kBlockVectors) {
        const int left = section.length - first_;
        machine_.template run<false>(section.body, section.end,
                                     left < kBlockVectors ? left : kBlockVectors, *this);
      }
    }
  }

  SWARMFIT_MATH void load(const Place& place, P* target, int count) const {
    if (place.memory == Memory::table) {
      const double* table = code_.table;
      each(place, count, [&](int i, std::ptrdiff_t at) { target[i] = Real(table[at]); });
    } else if (place.memory == Memory::shared ||
               (place.memory == Memory::row && !points_.has_row_for_each)) {
      const Real* numbers = place.memory == Memory::row ? points_.row : points_.shared;
      each(place, count, [&](int i, std::ptrdiff_t at) { target[i] = numbers[at]; });
    } else {
      const Real* packs = readable(place);
      const std::ptrdiff_t pitch = pitch_of(place);
      each(place, count,
           [&](int i, std::ptrdiff_t at) { target[i] = P::load(packs + at * pitch); });
    }
  }

  SWARMFIT_MATH void fused(const Instruction& now, int count) const {
    if (now.fusion == Fusion::difference) {
      subtract_gathers(now, count);
    } else if (now.fusion == Fusion::scatter_twice) {
      add_by_lists<true>(now, count);
    } else if (now.fusion == Fusion::routine) {
      code_.routines[now.target](machine_.registers(), points_.coordinates, out_);
    } else if (now.fusion == Fusion::fill) {
      P* array = machine_.registers() + now.place.offset;
      const P value = Real(now.value);
      for (int i = 0; i < now.place.step; ++i) array[i] = value;
    } else if (now.fusion == Fusion::along_curve) {
      along_curve(now, machine_.registers(), count);
    } else if (now.op != Op::sum) {
      fold(now, count);
    } else if (now.place.indices >= 0) {
      add_by_lists<false>(now, count);
    } else {
      Real* packs = writable(now.place);
      const Register terms = now.a;
      const P sign = sign_of(now.place);
      each(now.place, count, [&](int i, std::ptrdiff_t at) {
        add(packs + at * P::kLanes, machine_.at(terms, i) * sign);
      });
    }
  }

 private:
  // Calls `use(i, element)` for each pass of the block.
  template <class Use>
  SWARMFIT_MATH void each(const Place& place, int count, const Use& use) const {
    const std::ptrdiff_t offset = place.offset;
    const std::ptrdiff_t step = place.step;
    if (place.indices >= 0) {
      const int* list = list_of(place);
      for (int i = 0; i < count; ++i) use(i, offset + list[i]);
    } else {
      for (int i = 0; i < count; ++i) use(i, offset + step * (first_ + i));
    }
  }

  [[nodiscard]] SWARMFIT_MATH const int* list_of(const Place& place) const {
    return code_.indices + place.indices + first_;
  }
  [[nodiscard]] SWARMFIT_MATH Real* writable(const Place& place) const {
    return place.memory == Memory::out ? out_ : reinterpret_cast<Real*>(machine_.registers());
  }
  [[nodiscard]] SWARMFIT_MATH const Real* readable(const Place& place) const {
    if (place.memory == Memory::point) return points_.coordinates;
    return place.memory == Memory::row ? points_.row : writable(place);
  }
  [[nodiscard]] SWARMFIT_MATH std::ptrdiff_t pitch_of(const Place& place) const {
    return place.memory == Memory::point ? points_.pitch : P::kLanes;
  }
  SWARMFIT_MATH static P sign_of(const Place& place) { return Real(place.subtracts ? -1 : 1); }
  SWARMFIT_MATH static void add(Real* total, P term) { (P::load(total) + term).store(total); }

  SWARMFIT_MATH void subtract_gathers(const Instruction& now, int count) const {
    P* const target = machine_.registers() + now.target;
    const std::ptrdiff_t a_pitch = pitch_of(now.place);
    const std::ptrdiff_t b_pitch = pitch_of(now.other);
    const Real* const a = opaque(readable(now.place) + now.place.offset * a_pitch);
    const Real* const b = opaque(readable(now.other) + now.other.offset * b_pitch);
    const int* const a_list = list_of(now.place);
    const int* const b_list = list_of(now.other);
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      target[i] = P::load(a + a_list[i] * a_pitch) - P::load(b + b_list[i] * b_pitch);
    }
  }

  // An outer loop's index stays the same for many passes. Their sum is kept in a register, since
  // each addition in memory would wait for the one before.
  template <bool kTwice>
  SWARMFIT_MATH void add_by_lists(const Instruction& now, int count) const {
    constexpr std::ptrdiff_t kPitch = P::kLanes;
    const Place& other = kTwice ? now.other : now.place;
    Real* const packs = opaque(writable(now.place) + now.place.offset * kPitch);
    Real* const other_packs = opaque(writable(other) + other.offset * kPitch);
    const int* const list = list_of(now.place);
    const int* const other_list = list_of(other);
    const P sign = sign_of(now.place);
    const P other_sign = sign_of(other);
    const P* const terms = machine_.registers() + now.a.first;
    const std::ptrdiff_t step = kTwice ? 1 : now.a.step;
    int at = list[0];
    P sum = Real(0);
#pragma GCC unroll 4
    for (int i = 0; i < count; ++i) {
      if (list[i] != at) [[unlikely]] {
        add(packs + at * kPitch, sum * sign);
        at = list[i];
        sum = Real(0);
      }
      const P term = terms[step * i];
      sum = sum + term;
      if constexpr (kTwice) add(other_packs + other_list[i] * kPitch, term * other_sign);
    }
    add(packs + at * kPitch, sum * sign);
  }

  __attribute__((noinline, flatten)) static void along_curve(const Instruction& now, P* registers,
                                                             int count) {
    const P* const first = registers + now.place.offset;
    P* const target = registers + now.target;
    const int points = now.place.step;
    if (now.op == Op::cumsum) return running_sum(first, target, points);
    if (now.op == Op::convolve)
      return convolve(first, registers + now.other.offset, target, points);
    for (int i = 0; i < count; ++i) {
      P picked = registers[now.a.first + now.a.step * i];
      for (int lane = 0; lane < P::kLanes; ++lane) {
        picked.v[lane] = first[place_in_list<Real>(picked.v[lane], points)].v[lane];
      }
      target[i] = picked;
    }
  }

  SWARMFIT_MATH void fold(const Instruction& now, int count) const {
    P* const arrays = machine_.registers();
    each(now.place, count, [&](int i, std::ptrdiff_t at) {
      arrays[at] = fold_rarely(now.op, arrays[at], machine_.at(now.a, i));
    });
  }

  const Code& code_;
  Machine<Real> machine_;
  const PackOfPoints<Real>& points_;
  Real* out_;
  int first_ = 0;  // the pass that the block starts with
};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
