#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "cuda/jit/layout.hpp"

namespace swarmfit::gpu {
namespace {

// In the order of ObjectiveKind.
constexpr std::array kObjectiveTypes{"Sphere",   "Rastrigin", "Rosenbrock",  "Ackley",
                                     "Griewank", "FullPose",  "RotationOnly"};

constexpr const char* kTemplate = R"(#include "cuda/kernels/advance.cuh"
using namespace swarmfit;
using namespace swarmfit::gpu;

using Number = {real};
__constant__ const Interval<Number> kIntervals[] = {{{intervals}{{}}}};
__constant__ const Number kConstants[] = {{{constants}0}};

struct Job {{
  using Real = Number;
  using Objective = {objective}<Real>;
  static constexpr Shape shape() {{ return {shape}; }}
  static Interval<Real> interval(int d) {{ return kIntervals[d]; }}
  static const Real* constants() {{ return kConstants; }}
}};

extern "C" __global__ void __launch_bounds__(Job::shape().threads, {blocks})
advance_job(const __grid_constant__ Batch<Number> batch, Meeting<Number> meeting, int iterations) {{
  advance<Job>(batch, meeting, iterations);
}}
)";

// Exact, and valid even for a number that overflowed on its way to single precision.
template <class Real>
std::string number(Real value) {
  constexpr Real kMost = std::numeric_limits<Real>::max();
  return fmt::format("{:a},", static_cast<double>(std::clamp(value, -kMost, kMost)));
}

std::string literal(const Form& f) {
  return fmt::format("{{ObjectiveKind({}), {}, {}, {}, {}, {}, {}, {}, Loss({})}}",
                     static_cast<int>(f.kind), f.dimensions, f.terms, f.stride, f.constants,
                     f.observations, f.header, f.modes, static_cast<int>(f.loss));
}

std::string literal(const Shape& s) {
  return fmt::format(
      "{{Kernel({}), {}, Topology({}), Boundary({}), {}, {}, {}, {}, {}, {}, {}, {}}}",
      static_cast<int>(s.kernel), literal(s.form), static_cast<int>(s.topology),
      static_cast<int>(s.boundary), s.pitch, s.particles, s.lanes, s.threads, s.swarms,
      s.same_intervals, s.elementwise, s.counts_cycles);
}

template <class Real>
std::string source_for(const Shape& shape, const Rules<Real>& rules, int blocks) {
  std::string intervals;
  for (int d = 0; shape.inlines_intervals() && d < shape.form.dimensions; ++d) {
    const auto [lower, upper, max_speed] = rules.intervals[d];
    intervals += fmt::format("{{{}{}{}}},", number(lower), number(upper), number(max_speed));
  }
  std::string constants;
  if (shape.inlines_constants()) {
    for (const Real constant : rules.constants) constants += number(constant);
  }
  return fmt::format(
      fmt::runtime(kTemplate), fmt::arg("real", sizeof(Real) == 4 ? "float" : "double"),
      fmt::arg("intervals", intervals), fmt::arg("constants", constants),
      fmt::arg("objective", kObjectiveTypes.at(static_cast<std::size_t>(shape.form.kind))),
      fmt::arg("shape", literal(shape)), fmt::arg("blocks", blocks));
}

}  // namespace

std::string kernel_source(const Shape& shape, const Plan& plan) {
  const int blocks = blocks_per_multiprocessor(plan, shape);
  return plan.precision == Precision::float32 ? source_for(shape, Rules<float>(plan), blocks)
                                              : source_for(shape, Rules<double>(plan), blocks);
}

}  // namespace swarmfit::gpu
