// Runs a fit's bytecode with a data point in each lane.
#pragma once

#include "backends/simd/machine.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

// A fit's only vectors are its columns, so it has no lists and no arrays.
struct DataLanes {
  using P = Pack<double>;

  const DataJob& job;
  int first = 0;  // the data point that the block starts with

  SWARMFIT_MATH void load(const Place& place, P* target, int count) const {
    const double* source = place.memory == Memory::shared ? job.shared : job.row;
    if (place.memory == Memory::point) source = job.point;
    if (place.memory == Memory::table) source = job.code->table;
    source += place.offset;
    if (place.step == 0) {
      *target = *source;
      return;
    }
    for (int i = 0; i < count; ++i) target[i] = P::load(source + first + i * P::kLanes);
  }

  SWARMFIT_MATH static void fused(const Instruction& /*now*/, int /*count*/) {}
};

// For a program of one loop over the data points, whose columns are padded to whole vectors. Calls
// `use(machine, first_point, vectors)` for each block.
template <class Use>
SWARMFIT_MATH void run_on_data(const DataJob& job, const Use& use) {
  constexpr int kLanes = Pack<double>::kLanes;
  const Machine<double> machine(*job.code);
  DataLanes lanes{job};
  const formula::Section section = job.code->sections[0];
  machine.run<true>(section.scalars, section.body, 1, lanes);
  for (; lanes.first < section.length; lanes.first += kBlockVectors * kLanes) {
    const int left = (section.length - lanes.first - 1) / kLanes + 1;
    const int count = left < kBlockVectors ? left : kBlockVectors;
    machine.run<false>(section.body, section.end, count, lanes);
    use(machine, lanes.first, count);
  }
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
