#include <fmt/format.h>

#include <array>

#include "cuda/jit/layout.hpp"

namespace swarmfit::gpu {
namespace {

// In the order of ObjectiveKind.
constexpr std::array kObjectiveTypes{"Sphere",   "Rastrigin", "Rosenbrock",  "Ackley",
                                     "Griewank", "FullPose",  "RotationOnly"};

constexpr const char* kTemplate = R"(#include "cuda/kernels/advance.cuh"
using namespace swarmfit;
using namespace swarmfit::gpu;

struct Job {{
  using Real = {real};
  using Objective = {objective}<Real>;
  static constexpr Shape shape() {{ return {shape}; }}
}};

extern "C" __global__ void __launch_bounds__(Job::shape().threads)
advance_job(const __grid_constant__ Batch<Job::Real> batch,
            const __grid_constant__ InlineTables<Job> tables, Meeting<Job::Real> meeting,
            int iterations) {{
  advance<Job>(batch, tables, meeting, iterations);
}}
)";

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

}  // namespace

std::string kernel_source(const Shape& shape, Precision precision) {
  return fmt::format(
      fmt::runtime(kTemplate),
      fmt::arg("real", precision == Precision::float32 ? "float" : "double"),
      fmt::arg("objective", kObjectiveTypes.at(static_cast<std::size_t>(shape.form.kind))),
      fmt::arg("shape", literal(shape)));
}

}  // namespace swarmfit::gpu
