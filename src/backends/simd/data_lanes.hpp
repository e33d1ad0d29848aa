// Runs a fit's bytecode with a data point in each lane.
#pragma once

#include "backends/simd/machine.hpp"
#include "portable/numeric/convolution.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

// A fit's only vectors are its columns, so it has no lists, and its arrays are copies of whole
// curves. An array has a register for each point, and fills only the first few of them.
struct DataLanes {
  using P = Pack<double>;

  const DataJob& job;
  P* registers;
  int first = 0;  // the data point that the block starts with

  SWARMFIT_MATH void load(const Place& place, P* target, int count) const {
    const double* source = place.memory == Memory::shared ? job.shared : job.row;
    if (place.memory == Memory::point) source = job.point;
    if (place.memory == Memory::table) source = job.code->table;
    source = place.memory == Memory::arrays ? array(place.offset) : source + place.offset;
    for (int i = 0; i < count; ++i) {
      target[i] = place.step == 0 ? P(*source) : P::load(source + first + i * P::kLanes);
    }
  }

  __attribute__((noinline, flatten)) void fused(const Instruction& now, int count) const {
    double* const points = array(now.place.offset);
    const int size = now.place.step;
    if (now.op == Op::cumsum) {
      running_sum(points, array(now.target), size);
      return;
    }
    if (now.op == Op::convolve) {
      convolve_arrays(points, array(now.other.offset), array(now.target), size);
      return;
    }
    for (int i = 0; i < count && now.fusion != Fusion::fill; ++i) {
      const P a = registers[now.a.first + now.a.step * i];
      if (now.op == Op::pick) {
        registers[now.target + i] =
            lane_by_lane(a, a, [&](double at, double) { return points[place_in_list(at, size)]; });
      } else {
        (now.place.subtracts ? -a : a).store(points + first + i * P::kLanes);
      }
    }
  }

 private:
  [[nodiscard]] SWARMFIT_MATH double* array(int start) const {
    return reinterpret_cast<double*>(registers + start);
  }

  SWARMFIT_MATH static void convolve_arrays(const double* u, const double* v, double* result,
                                            int count) {
    const auto from = [&](int k) {
      if (static_cast<Uint32>(k) < static_cast<Uint32>(count)) [[likely]]
        return P::load(v + k);
      P points = 0.0;
      for (int lane = -k; lane > 0 && lane < P::kLanes; ++lane) points.v[lane] = v[k + lane];
      return points;
    };
    convolve<P::kLanes, P>(
        count, [u](int m) { return u[m]; }, from,
        [&](int k, P sums) {
          if (k < count) sums.store(result + k);
        });
  }
};

// For a program whose loops are over the data points, and whose columns are padded to whole
// vectors. Calls `use(machine, first_point, vectors)` for each block of the last loop.
template <class Use>
SWARMFIT_MATH void run_on_data(const DataJob& job, const Use& use) {
  constexpr int kLanes = Pack<double>::kLanes;
  const Machine<double> machine(*job.code);
  for (int s = 0; s < job.code->section_count; ++s) {
    DataLanes lanes{job, machine.registers()};
    const formula::Section section = job.code->sections[s];
    machine.run<true>(section.scalars, section.body, 1, lanes);
    for (; lanes.first < section.length; lanes.first += kBlockVectors * kLanes) {
      const int left = (section.length - lanes.first - 1) / kLanes + 1;
      const int count = left < kBlockVectors ? left : kBlockVectors;
      machine.run<false>(section.body, section.end, count, lanes);
      if (s + 1 == job.code->section_count) use(machine, lanes.first, count);
    }
  }
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
