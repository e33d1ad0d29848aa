// The swarm's kernels on programs that gather and scatter, and on data that is not in the source.
#include <gmock/gmock.h>

#include <cmath>

#include "backends/devices.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/runtime/devices.hpp"
#include "search/resolve.hpp"
#include "tests/cuda/shapes.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/loop_programs.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

gpu::Gpu imagined_gpu() { return {0, "", 90, 132, std::size_t{1} << 33U, 227 << 10}; }

// A plain swarm on the case's program, in a box whose sides all differ.
Batch loop_batch(const LoopCase& loops, Precision precision, double reach = 2) {
  Batch batch = make_batch({ObjectiveKind::sphere, 21, loops.dimensions}, precision);
  Problem& problem = batch.plan.problem;
  const auto program = std::make_shared<const formula::Program>(loops.program());
  problem.formula = {program, program->work()};
  problem.form.kind = ObjectiveKind::formula;
  problem.form.terms = std::max(program->shared_stage().length, 1);
  problem.form.header = 1;
  for (int d = 0; d < loops.dimensions; ++d) {
    problem.axes[d].lower = -reach;
    problem.axes[d].upper = reach + 0.01 * d;
  }
  return batch;
}

// Each particle's best cost must be the value of the loops written out, at its best point.
void expect_loop_costs(backends::Backend& backend, const Batch& batch, const LoopCase& loops) {
  // A close pair of atoms magnifies the rounding of its distance twelve times.
  const double tolerance = batch.plan.precision == Precision::float32 ? 1e-3 : 1e-11;
  start(backend, batch, 0, 1);
  const std::vector<double> first_costs = backend.states().front().best_cost;
  backend.advance(3);
  const backends::SwarmState state = backend.states().front();
  EXPECT_THAT(state.best_cost, testing::Pointwise(testing::Le(), first_costs));
  const std::size_t size = loops.dimensions;
  for (std::size_t p = 0; p < state.best_cost.size(); ++p) {
    const double wanted = loops.value(std::span(state.best).subspan(p * size, size));
    ASSERT_NEAR(state.best_cost[p], wanted, tolerance * (1 + std::abs(wanted)));
  }
  for (std::size_t i = 0; i < state.position.size(); ++i) {
    const Axis& axis = batch.plan.problem.axes[i % size];
    ASSERT_TRUE(axis.lower <= state.position[i] && state.position[i] <= axis.upper);
  }
}

// The two matrices have the same source, and so do their boxes.
TEST(LoopKernels, HaveTheValuesOfTheLoopsWrittenOut) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  const gpu::Gpu device = gpu::open_gpu(0);
  std::vector<LoopCase> cases = loop_cases(6);
  cases.insert(cases.end(), {pair_sum(38), matrix_times_vector(37, 5, 8)});
  for (std::size_t k = 0; k < cases.size(); ++k) {
    const Precision precision = k % 4 == 2 ? Precision::float32 : Precision::float64;
    const Batch batch = loop_batch(cases[k], precision, 2 + 0.1 * static_cast<double>(k));
    for (const gpu::Shape& shape : shapes_for(batch.plan, device)) {
      const auto backend = gpu::make_backend(batch.plan, 1, device, shape);
      SCOPED_TRACE(testing::Message()
                   << cases[k].name << " on " << backend->name() << ", lanes " << shape.lanes);
      expect_loop_costs(*backend, batch, cases[k]);
    }
  }
}

TEST(LoopKernels, TwoLiveBackEndsOfOneSourceKeepTheirOwnDataAndBounds) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  const gpu::Gpu device = gpu::open_gpu(0);
  const Batch first = loop_batch(matrix_times_vector(37, 5, 2), Precision::float64, 1);
  const Batch second = loop_batch(matrix_times_vector(37, 5, 8), Precision::float64, 1.4);
  for (const gpu::Shape& shape : shapes_for(first.plan, device)) {
    const auto one = gpu::make_backend(first.plan, 1, device, shape);
    const auto other = gpu::make_backend(second.plan, 1, device, shape);
    expect_steps_match_reference(*one, first);
    expect_steps_match_reference(*other, second);
    expect_pieces_repeat(*one, first);
  }
}

// This checks the two tests above where there is no GPU.
TEST(LoopKernels, TheCpuPassesTheSameChecks) {
  for (const LoopCase& loops : loop_cases(6)) {
    for (const Precision precision : {Precision::float32, Precision::float64}) {
      const Batch batch = loop_batch(loops, precision);
      SCOPED_TRACE(loops.name);
      expect_loop_costs(*backends::make_backend(batch.plan, 1), batch, loops);
    }
  }
  const Batch batch = loop_batch(matrix_times_vector(37, 5, 8), Precision::float64, 1.4);
  expect_steps_match_reference(*backends::make_backend(batch.plan, 1), batch);
}

std::vector<std::string> sources_for(const Plan& plan) {
  std::vector<std::string> sources;
  for (const gpu::Shape& shape : shapes_for(plan, imagined_gpu())) {
    sources.push_back(gpu::kernel_source(shape, plan));
  }
  return sources;
}

TEST(LoopSource, CompilesAndStaysShortForAnyNumberOfAtoms) {
  for (const LoopCase& loops : {pair_sum(5), pair_sum(200), random_loops(4)}) {
    const Plan plan = loop_batch(loops, Precision::float32).plan;
    Plan large = plan;
    large.problem.rows = 1000000;
    const std::string source = gpu::kernel_source(gpu::choose_shape(large, imagined_gpu()), plan);
    EXPECT_LT(source.size(), 10000) << loops.name;
    EXPECT_THAT(gpu::compile(source, 90), testing::HasSubstr("formula_indices")) << loops.name;
  }
}

TEST(LoopSource, IsTheSameForOtherDataAndBounds) {
  EXPECT_EQ(sources_for(loop_batch(matrix_times_vector(37, 5, 2), Precision::float32, 1).plan),
            sources_for(loop_batch(matrix_times_vector(37, 5, 8), Precision::float32, 7).plan));

  // The bounds also change the measured scales of the constraints.
  const auto sources_of = [](double reach, double tolerance) {
    formula::FormulaProblem problem =
        problem_of("sum(x^2) + a", {vector_of("x", -1, 1, 3), ranged("a", -1, reach)},
                   {"x[0]*a == 0.25", "x < a", "sum(x) >= 0.5"});
    problem.tolerance = tolerance;
    Settings settings;
    settings.device.kind = DeviceKind::cpu;
    return sources_for(minimization::make_formula_solver(problem, settings)->plan());
  };
  EXPECT_EQ(sources_of(1, 1e-6), sources_of(30, 1e-3));
}

TEST(LoopSource, LargeArraysKeepAJobOnTheCpu) {
  const Problem problem =
      loop_batch(matrix_times_vector(5000, 2, 1), Precision::float32).plan.problem;
  const auto device_for = [&](DeviceKind kind) {
    Settings settings;
    settings.device.kind = kind;
    settings.swarm.particles = 1000000;
    settings.swarm.iterations = 1000;
    return search::resolve(settings, search::Defaults{}, problem).device.kind;
  };
  EXPECT_EQ(device_for(DeviceKind::automatic), DeviceKind::cpu);
  EXPECT_THAT(refusal_of([&] { device_for(DeviceKind::cuda); }),
              testing::HasSubstr("a GPU keeps at most 4096"));
}

}  // namespace
}  // namespace swarmfit::test
