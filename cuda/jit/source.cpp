// Writes the short CUDA source that instantiates the kernels of kernels/ for one job.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "cuda/jit/equations_source.hpp"
#include "cuda/jit/formula_source.hpp"
#include "cuda/jit/layout.hpp"
#include "cuda/jit/module.hpp"
#include "cuda/jit/program_source.hpp"

namespace swarmfit::gpu {
namespace {

// In the order of ObjectiveKind.
constexpr std::array kObjectiveTypes{"Sphere",   "Rastrigin", "Rosenbrock",   "Ackley",
                                     "Griewank", "FullPose",  "RotationOnly", "Typed"};

constexpr const char* kPreamble = R"(#include "{header}"
#include "cuda/kernels/advance.cuh"
using namespace swarmfit;
using namespace swarmfit::gpu;
using Number = {real};
)";

constexpr const char* kAdvance = R"(
{intervals}
__constant__ const Number kConstants[] = {{{constants}0}};

struct Job {{
  using Real = Number;
  using CostFunction = {objective}<Real>;
  static constexpr Shape shape() {{ return {shape}; }}
  static Interval<Real> interval(int d) {{ return kIntervals[d]; }}
  static const Real* constants() {{ return kConstants; }}
}};

extern "C" __global__ void __launch_bounds__(Job::shape().threads, {blocks})
advance_job(const __grid_constant__ Batch<Number> batch, Exchange<Number> exchange, int iterations) {{
  advance<Job>(batch, exchange, iterations);
}}
)";

constexpr const char* kEvaluator = R"(
#include "cuda/kernels/evaluate.cuh"
extern "C" __global__ void __launch_bounds__(256) evaluate_job(const Batch<Number> batch, int lanes) {
  evaluate_particles<Number, Typed<Number>>(batch, lanes);
}
)";

constexpr const char* kIntegratedEvaluator = R"(
#include "cuda/kernels/evaluate.cuh"
extern "C" __global__ void __launch_bounds__(64) evaluate_job(const Batch<Number> batch, int lanes) {
  evaluate_particles<Number, Integrated<TypedSystem, Typed<Number>>>(batch, lanes);
}
)";

constexpr const char* kCurveEvaluator = R"(
extern "C" __global__ void __launch_bounds__(256, 2) evaluate_job(const Batch<Number> batch, Number* scratch) {
  evaluate_whole_curves<Number, Typed<Number>>(batch, scratch);
}
)";

constexpr const char* kPolishPreamble = R"(#include "cuda/kernels/{}.cuh"
using namespace swarmfit;
using namespace swarmfit::gpu;
)";

constexpr const char* kPolish = R"(
struct Fit {{
  using Lines = TypedLines<double>;
  static constexpr Form form() {{ return {form}; }}
  static constexpr int kSize = {size}, kSearched = {searched}, kLanes = {lanes};
  static constexpr int kOutputs = {outputs}, kArraySize = {array_size};
{equations}}};

extern "C" __global__ void __launch_bounds__(kCurveThreads{blocks})
polish_job(const __grid_constant__ CurveBatch batch) {{
  polish_curves<Fit, {model}<Fit>>(batch);
}}
)";

constexpr const char* kOfEquations = R"(  using System = TypedSystem;
  static constexpr int kConstants = {}, kLength = {}, kVariables = {}, kOrder = {};
  static constexpr bool kIsLikelihood = {};
)";

// Exact, and valid even for a number that overflowed on its way to float32.
template <class Real>
std::string list_entry(Real value) {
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
      "{{Kernel({}), {}, Topology({}), Boundary({}), {}, {}, {}, {}, {}, {}, {}, {}, {}}}",
      static_cast<int>(s.kernel), literal(s.form), static_cast<int>(s.topology),
      static_cast<int>(s.boundary), s.pitch, s.particles, s.lanes, s.threads, s.swarms,
      s.same_intervals, s.elementwise, s.gathers, s.counts_cycles);
}

template <class Real>
std::string intervals_source(const Shape& shape, const Plan& plan, const Rules<Real>& rules) {
  if (shape.inlines_intervals() && uploads_intervals(plan.problem)) {
    return fmt::format("__constant__ Interval<Number> kIntervals[{}];", rules.intervals.size());
  }
  std::string intervals;
  for (int d = 0; shape.inlines_intervals() && d < shape.form.dimensions; ++d) {
    const auto [lower, upper, max_speed] = rules.intervals[d];
    intervals +=
        fmt::format("{{{}{}{}}},", list_entry(lower), list_entry(upper), list_entry(max_speed));
  }
  return fmt::format("__constant__ const Interval<Number> kIntervals[] = {{{}{{}}}};", intervals);
}

template <class Real>
std::string source_for(const Shape& shape, const Plan& plan) {
  const Rules<Real> rules(plan);
  std::string constants;
  if (shape.inlines_constants()) {
    for (const Real constant : rules.constants) constants += list_entry(constant);
  }
  return fmt::format(
      fmt::runtime(kAdvance), fmt::arg("intervals", intervals_source(shape, plan, rules)),
      fmt::arg("constants", constants),
      fmt::arg("objective", kObjectiveTypes.at(static_cast<std::size_t>(shape.form.kind))),
      fmt::arg("shape", literal(shape)),
      fmt::arg("blocks", blocks_per_multiprocessor(plan, shape)));
}

}  // namespace

std::string kernel_source(const Shape& shape, const Plan& plan) {
  const Problem& problem = plan.problem;
  const bool is_float32 = plan.precision == Precision::float32;
  const bool is_formula = problem.formula.program != nullptr;
  if (!is_formula && shape.kernel == Kernel::general) return {};

  std::string source =
      fmt::format(fmt::runtime(kPreamble), fmt::arg("real", is_float32 ? "float" : "double"),
                  fmt::arg("header", is_formula ? "portable/numeric/operations.hpp"
                                                : "portable/models/objectives.hpp"));
  if (is_formula && problem.formula.program->spans_curve) {
    return source + "#include \"cuda/kernels/whole_curve.cuh\"\n" +
           whole_curve_source(*problem.formula.program, problem.form, plan.precision) +
           kCurveEvaluator;
  }
  if (problem.integration) {
    return source + "#include \"cuda/kernels/equations.cuh\"\n" +
           system_source(*problem.integration) +
           objective_source(*problem.formula.program, problem.form, false, plan.precision) +
           kIntegratedEvaluator;
  }
  if (is_formula) {
    source += objective_source(*problem.formula.program, problem.form, shape.elementwise,
                               plan.precision) +
              kEvaluator;
  }
  if (shape.kernel != Kernel::general) {
    source += is_float32 ? source_for<float>(shape, plan) : source_for<double>(shape, plan);
  }
  return source;
}

bool uploads_intervals(const Problem& problem) {
  return problem.formula.program && !problem.has_polish();
}

ModuleData kernel_data(const Shape& shape, const Plan& plan) {
  const Problem& problem = plan.problem;
  ModuleData data;
  if (problem.formula.program)
    data = ProgramSource(*problem.formula.program, plan.precision).data();
  if (problem.integration) add_system_data(*problem.integration, data);
  if (shape.kernel == Kernel::general || !shape.inlines_intervals() || !uploads_intervals(problem))
    return data;
  if (plan.precision == Precision::float32) {
    data.fill("kIntervals", Rules<float>(plan).intervals);
  } else {
    data.fill("kIntervals", Rules<double>(plan).intervals);
  }
  return data;
}

std::string polish_source(const Problem& problem, const FitProgram& program) {
  const std::optional<FitEquations>& solved = program.equations;
  const std::string of_equations =
      solved ? fmt::format(fmt::runtime(kOfEquations), solved->constants, solved->length,
                           solved->variables, solved->order, solved->is_likelihood)
             : "";
  return fmt::format(fmt::runtime(kPolishPreamble), solved ? "equations_polish" : "curve_polish") +
         (solved ? system_source(solved->integration) : "") +
         lines_source(*program.lines, problem.form) +
         fmt::format(
             fmt::runtime(kPolish), fmt::arg("form", literal(problem.form)),
             fmt::arg("size", program.bounds.size()), fmt::arg("searched", program.searched),
             fmt::arg("lanes", polish_lanes(problem, program)),
             fmt::arg("outputs", program.lines->last_loop().outputs.size()),
             fmt::arg("array_size", polish_array_size(problem, program)),
             fmt::arg("equations", of_equations),
             // Left to itself, the compiler gives a kernel that calls functions very few registers.
             fmt::arg("blocks", solved ? ", 4" : ""),
             fmt::arg("model", solved ? "EquationsModel" : "CurveModel"));
}

}  // namespace swarmfit::gpu
