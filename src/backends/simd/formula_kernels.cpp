// Runs bytecode for swarms and for fits. It is compiled once for each instruction set, which
// SWARMFIT_ISA names.
#include "backends/simd/formula_kernels.hpp"

#include "backends/simd/data_lanes.hpp"
#include "backends/simd/particle_lanes.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {

__attribute__((noinline, flatten)) void formula_costs(const Code& code,
                                                      const PackOfPoints<float>& points,
                                                      float* out) {
  ParticleLanes<float>(code, points, out).run();
}

__attribute__((noinline, flatten)) void formula_costs(const Code& code,
                                                      const PackOfPoints<double>& points,
                                                      double* out) {
  ParticleLanes<double>(code, points, out).run();
}

__attribute__((noinline, flatten)) double fit_lines(const DataJob& job, double* normal,
                                                    double* lines, int pitch) {
  using P = Pack<double>;
  const Code& code = *job.code;
  const int terms = code.sections[code.section_count - 1].length;
  const int columns = job.columns;
  const int of_cost = code.output_count - 1;
  P cost = 0.0;
  run_on_data(job, [&](const Machine<double>& machine, int first, int count) {
    const int last = count - 1;
    const auto exists = P::lane_numbers() < terms - first - last * P::kLanes;
    const auto dot = [&](Register a, Register b) {
      P sum = select(exists, machine.at(a, last) * machine.at(b, last), 0.0);
      for (int k = 0; k < last; ++k) sum = sum + machine.at(a, k) * machine.at(b, k);
      return sum_lanes(sum);
    };
    for (int row = 0; normal != nullptr && row < of_cost; row += columns) {
      const Register* outputs = code.outputs + row;
      for (int i = 0; i < columns; ++i) {
        for (int j = 0; j <= i; ++j) {
          double& entry = normal[i * columns + j];
          entry = (first + row == 0 ? 0 : entry) + dot(outputs[i], outputs[j]);
        }
      }
    }
    for (int i = 0; lines != nullptr && i <= of_cost; ++i) {
      for (int k = 0; k < count; ++k) {
        machine.at(code.outputs[i], k).store(lines + i * pitch + first + k * P::kLanes);
      }
    }
    cost = cost + select(exists, machine.at(code.outputs[of_cost], last), 0.0);
    for (int k = 0; k < last; ++k) cost = cost + machine.at(code.outputs[of_cost], k);
  });
  return sum_lanes(cost);
}

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
