#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "apps/fit/polish.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/jit/layout.hpp"
#include "cuda/runtime/devices.hpp"
#include "swarmfit/error.hpp"
#include "tests/cuda/shapes.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/random_formula.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

using gpu::Kernel;

class Kernels : public ::testing::TestWithParam<StepCase> {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
    ASSERT_EQ(gpu::compiler_obstacle(), "");
  }

  template <class Check>
  static void for_each_kernel(Precision precision, const Check& check) {
    const gpu::Gpu device = gpu::open_gpu(0);
    const Batch batch = make_batch(GetParam(), precision);
    for (const gpu::Shape& shape : shapes_for(batch.plan, device)) {
      SCOPED_TRACE(::testing::Message() << shape.lanes << " lanes, " << shape.swarms << " swarms");
      check(*gpu::make_backend(batch.plan, GetParam().rows, device, shape), batch);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Sizes, Kernels, ::testing::ValuesIn(step_cases()), case_name);

TEST_P(Kernels, Float32MatchesTheReferenceAndRepeats) {
  for_each_kernel(Precision::float32, [](backends::Backend& backend, const Batch& batch) {
    expect_steps_match_reference(backend, batch);
    expect_pieces_repeat(backend, batch);
  });
}

TEST_P(Kernels, Float64AndThePolishMatchTheReference) {
  for_each_kernel(Precision::float64, [](backends::Backend& backend, const Batch& batch) {
    expect_steps_match_reference(backend, batch);
    if (batch.plan.problem.has_polish()) expect_polish_matches_reference(backend, batch);
  });
}

TEST(Gpu, RefusesASwarmBeyondItsMemory) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  const Batch batch = make_batch({ObjectiveKind::sphere, 1000000000, 1000}, Precision::float32);
  EXPECT_THROW(gpu::make_backend(batch.plan, 1, 0), MachineError);
  EXPECT_THROW(gpu::make_backend(batch.plan, 1, 999), MachineError);
}

// This needs no GPU.
TEST(Compiler, BuildsEveryKernelForAnOldAndANewArchitecture) {
  std::set<Kernel> built;
  for (const auto& [architecture, precision, step_case] :
       {std::tuple{75, Precision::float32, StepCase{ObjectiveKind::pose, 24, 5, 10}},
        std::tuple{90, Precision::float64, StepCase{ObjectiveKind::griewank, 33, 7}}}) {
    const gpu::Gpu device{0, "", architecture, 40, std::size_t{1} << 33U, 65536};
    const Plan plan = make_batch(step_case, precision).plan;
    for (const gpu::Shape& shape : shapes_for(plan, device)) {
      if (shape.kernel == Kernel::general) continue;
      const std::string code = gpu::compile(gpu::kernel_source(shape, plan), architecture);
      EXPECT_TRUE(code.starts_with("\177ELF"));
      built.insert(shape.kernel);
    }
  }
  EXPECT_EQ(built, (std::set{Kernel::block, Kernel::grid, Kernel::stream}));
}

TEST(Compiler, BuildsFormulasAndFits) {
  const gpu::Gpu device{0, "", 90, 40, std::size_t{1} << 33U, 65536};
  std::vector<Plan> plans;
  for (const StepCase& step_case : step_cases()) {
    if (step_case.formula != nullptr)
      plans.push_back(make_batch(step_case, Precision::float32).plan);
  }
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  plans.push_back(minimization::make_formula_solver(RandomFormula(1).problem(), settings)->plan());
  formula::FormulaProblem odd =
      problem_of("sum(x*[1e300, 1/0, 0/0]) + max(-1/0, k)",
                 {vector_of("x", 0, 1, 3), listed("k", {1, 1e200})}, {"x[0] == k"});
  settings.precision = Precision::float32;
  plans.push_back(minimization::make_formula_solver(odd, settings)->plan());
  Columns curves({"t", "y"});
  curves.add_curve(9, [](int i) { return std::vector{1.0 * i, 2.0 * i}; });
  settings.precision = Precision::float64;
  fit::FitOptions equations = fit_of("x' = k - x; x", {ranged("k", 0, 1)});
  const auto of_equations = fit::make_fit_solver(curves, equations, settings);
  plans.push_back(of_equations->plan());
  for (const Plan& plan : plans) {
    const std::string source = gpu::kernel_source(gpu::choose_shape(plan, device), plan);
    EXPECT_TRUE(gpu::compile(source, device.architecture).starts_with("\177ELF"));
    if (!plan.problem.has_polish()) continue;
    EXPECT_TRUE(
        gpu::compile(gpu::polish_source(plan.problem, fit::polish_of(plan.problem).for_gpu()),
                     device.architecture)
            .starts_with("\177ELF"));
  }
}

TEST(Compiler, ReusesCachedCodeAndReplacesADamagedEntry) {
  namespace fs = std::filesystem;
  std::string home = (fs::temp_directory_path() / "swarmfit-cache-XXXXXX").string();
  ASSERT_NE(mkdtemp(home.data()), nullptr);
  setenv("XDG_CACHE_HOME", home.c_str(), 1);
  const std::string source = "__global__ void nothing() {}";
  const std::string code = gpu::machine_code(source, 90).value();
  const fs::path entry = *fs::directory_iterator(fs::path(home) / "swarmfit");
  const auto written = fs::last_write_time(entry);
  const auto size = fs::file_size(entry);
  EXPECT_EQ(gpu::machine_code(source, 90), code);
  EXPECT_EQ(fs::last_write_time(entry), written);

  std::ofstream(entry, std::ios::app) << "damage";
  EXPECT_EQ(gpu::machine_code(source, 90), code);
  EXPECT_EQ(fs::file_size(entry), size);
  unsetenv("XDG_CACHE_HOME");
  fs::remove_all(home);
}

TEST(Compiler, IsGivenNoTextOfTheUsers) {
  const auto source_of = [](const std::string& name, const std::string& column,
                            const std::string& remark) {
    Columns curves({column, "y"});
    curves.add_curve(9, [](int i) { return std::vector{1.0 * i, 2.0 * i}; });
    fit::FitOptions options =
        fit_of("exp(" + name + "*`" + column + "`) #" + remark, {ranged(name, 0, 1)});
    Settings settings;
    settings.device.kind = DeviceKind::cpu;
    const Plan plan = fit::make_fit_solver(curves, options, settings)->plan();
    return gpu::kernel_source(gpu::choose_shape(plan, {0, "", 90, 40, 1U << 30U, 65536}), plan) +
           gpu::polish_source(plan.problem, fit::polish_of(plan.problem).for_gpu());
  };
  EXPECT_EQ(source_of("a", "t", ""), source_of("asm", "*/ }; \"", "include <x>"));
}

}  // namespace
}  // namespace swarmfit::test
