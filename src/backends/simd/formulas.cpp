// Packs points into lanes for the bytecode machine, and holds what the kernels of all instruction
// sets share.
#include "backends/simd/formulas.hpp"

#include <algorithm>
#include <vector>

#include "base/cache_line.hpp"

namespace swarmfit::backends::simd {

void* thread_scratch(std::size_t bytes) {
  thread_local std::vector<CacheLine> memory;
  if (memory.size() * sizeof(CacheLine) < bytes) memory.resize(bytes / sizeof(CacheLine) + 1);
  return memory.data();
}

// The machine has `thread_scratch` to itself. No pack is wider than a cache line.
void* descent_scratch(const MeritForm& form) {
  thread_local std::vector<CacheLine> memory;
  memory.resize(std::size_t{kDescentVectors + 1} * form.dimensions + form.row_size() +
                form.result_size());
  return memory.data();
}

float library_function(Op op, float x) { return operate(op, x, x, x); }
double library_function(Op op, double x) { return operate(op, x, x, x); }

FormulaCosts::FormulaCosts(const formula::Program& program, const Kernels& kernels)
    : bytecode_(program), kernels_(kernels) {}

void FormulaCosts::evaluate(std::span<const double> points, const double* row,
                            std::span<double> costs) const {
  if (costs.empty()) return;
  const std::size_t lanes = kernels_.float64(ObjectiveKind::formula).lanes;
  const std::size_t dimensions = points.size() / costs.size();
  const formula::Code code = bytecode_.code();
  thread_local std::vector<double> pack;
  pack.resize((dimensions + 1) * lanes);
  double* const results = pack.data() + dimensions * lanes;
  for (std::size_t first = 0; first < costs.size(); first += lanes) {
    const std::size_t count = std::min(lanes, costs.size() - first);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const double* point = points.data() + (first + std::min(lane, count - 1)) * dimensions;
      for (std::size_t d = 0; d < dimensions; ++d) pack[d * lanes + lane] = point[d];
    }
    std::fill_n(results, lanes, 0);
    kernels_.formula_costs(code, {pack.data(), static_cast<std::ptrdiff_t>(lanes), nullptr, row},
                           results);
    std::copy_n(results, count, &costs[first]);
  }
}

}  // namespace swarmfit::backends::simd
