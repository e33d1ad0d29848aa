#include "backends/gpu_choice.hpp"

#include <gtest/gtest.h>

#include "backends/devices.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

TEST(GpuCost, FollowsTheMultiprocessorsAndTheSpeedOfFloat64) {
  const gpu::Gpu h100{.name = "H100", .multiprocessors = 132};
  const gpu::Gpu geforce{.name = "GeForce", .multiprocessors = 33, .float64_ratio = 64};
  for (const auto& [precision, slowness] :
       {std::pair{Precision::float32, 4}, {Precision::float64, 128}}) {
    Plan plan = make_batch({ObjectiveKind::sphere, 1024, 32}, precision).plan;
    plan.problem.rows = 1'000'000'000;
    plan.iterations = plan.stop.stall = 1000;
    EXPECT_NEAR(backends::seconds_on(geforce, plan) / backends::seconds_on(h100, plan), slowness,
                0.01 * slowness);
  }
}

}  // namespace
}  // namespace swarmfit::test
