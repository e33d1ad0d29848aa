// What the GPU's state is like before, between and after jobs.
#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "backends/gpu_choice.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/runtime/arena.hpp"
#include "cuda/runtime/context.hpp"
#include "cuda/runtime/devices.hpp"
#include "cuda/runtime/owners.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using testing::HasSubstr;

class GpuRuntime : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  }

  static double sphere_cost() {
    Settings settings;
    settings.device.kind = DeviceKind::cuda;
    return solve_function(ObjectiveKind::sphere, 3, settings).number("cost");
  }
};

TEST_F(GpuRuntime, RunsAJobAfterAFailedAllocation) {
  const std::size_t too_much = 2 * gpu::open_gpu(0).memory;
  EXPECT_THROW(gpu::device_array<char>(too_much), MachineError);
  EXPECT_LT(sphere_cost(), 1e-8);
}

TEST_F(GpuRuntime, GivesTheCallersContextBack) {
  std::jthread([] {
    {
      const gpu::CallersGpu callers;
      EXPECT_LT(sphere_cost(), 1e-8);
      EXPECT_NE(gpu::current_context(), nullptr);
    }
    EXPECT_EQ(gpu::current_context(), nullptr);
  }).join();
}

TEST_F(GpuRuntime, KeepsABlockForTheNextJobOfItsSize) {
  gpu::open_gpu(0);
  const auto allocated = [] {
    gpu::Arena arena(gpu::Memory::device);
    arena.take<double>(1234);
    arena.allocate();
    return arena;
  };
  void* const first = allocated().data();
  const gpu::Arena second = allocated();
  EXPECT_EQ(second.data(), first);
  EXPECT_NE(allocated().data(), first);
}

TEST_F(GpuRuntime, AFullGpuIsPassedOverWithAWarning) {
  const auto is_faster = [](const gpu::Gpu& /*gpu*/) { return true; };
  const auto memory = static_cast<double>(gpu::survey().gpus[0].memory);
  const backends::GpuChoice full = backends::choose_gpu({.bytes = memory}, is_faster);
  EXPECT_FALSE(full.is_taken);
  EXPECT_THAT(full.warning, HasSubstr("GB of memory free"));
  EXPECT_TRUE(backends::choose_gpu({.compiler = true}, is_faster).is_taken);
}

TEST_F(GpuRuntime, LeavesThePolishOfAVeryLongCurveToTheHost) {
  Columns curve({"x", "y"});
  curve.add_curve(2'500'000, [](int i) { return std::vector{i * 1e-6, 3 * std::exp(-i * 2e-6)}; });
  Settings settings;
  settings.device.kind = DeviceKind::cuda;
  settings.swarm.strategy = Strategy::plain;
  settings.swarm.particles = 4;
  settings.swarm.iterations = 1;
  const fit::FitOptions options =
      fit_of("a*exp(-b*x) + c", {ranged("a", 0, 9), ranged("b", 1, 3), ranged("c", -1, 1)});
  EXPECT_NEAR(solve_fit(curve, options, settings).number("b"), 2, 1e-9);
}

// These need no GPU.
TEST(GpuObstacles, NameAGpuThatIsTooOldOrTooNew) {
  EXPECT_THAT(gpu::start_obstacle({.name = "GTX 1080", .architecture = 61}), HasSubstr("too old"));
  EXPECT_EQ(gpu::compiler_obstacle(90), "");
  EXPECT_THAT(gpu::compiler_obstacle(990), HasSubstr("does not know compute capability 99.0"));
}

using KernelCache = InScratchFolder;

TEST_F(KernelCache, DropsItsOldestEntriesWhenItIsFull) {
  namespace fs = std::filesystem;
  fs::create_directory("swarmfit");
  int days = 0;
  for (const char* name : {"swarmfit/new.sm_90", "swarmfit/old.sm_90", "swarmfit/notes.txt"}) {
    fs::resize_file(save(name, ""), 200 << 20);
    fs::last_write_time(name, fs::file_time_type::clock::now() - std::chrono::days(++days));
  }
  setenv("XDG_CACHE_HOME", fs::current_path().c_str(), 1);
  EXPECT_TRUE(gpu::machine_code("__global__ void nothing() {}", 90));
  unsetenv("XDG_CACHE_HOME");
  EXPECT_TRUE(fs::exists("swarmfit/new.sm_90"));
  EXPECT_FALSE(fs::exists("swarmfit/old.sm_90"));
  EXPECT_TRUE(fs::exists("swarmfit/notes.txt"));
}

}  // namespace
}  // namespace swarmfit::test
