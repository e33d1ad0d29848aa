// What both CPU back ends promise their caller, beyond the arithmetic of a step.
#include <gtest/gtest.h>

#include <vector>

#include "backends/devices.hpp"
#include "methods/particle_swarm.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

constexpr int kBoxDimensions = 3;
constexpr int kBoxParticles = 19;

class CpuBackend : public ::testing::TestWithParam<DeviceKind> {
 protected:
  static Plan sphere_plan() {
    Plan plan =
        make_batch({ObjectiveKind::sphere, kBoxParticles, kBoxDimensions}, Precision::float64).plan;
    plan.device.kind = GetParam();
    return plan;
  }
};

INSTANTIATE_TEST_SUITE_P(Both, CpuBackend,
                         ::testing::Values(DeviceKind::reference, DeviceKind::cpu));

TEST_P(CpuBackend, GivesEachSeedTheSameResultInAnyBatch) {
  Plan plan = sphere_plan();
  plan.threads = 3;
  const auto leaders = [&](std::span<const Stream> streams) {
    const auto backend = backends::make_backend(plan, streams.size());
    EXPECT_TRUE(backend->mixes_seeds());
    EXPECT_EQ(backend->capacity(), streams.size());
    std::ranges::fill(backend->staging(), 1);
    backend->load(streams);
    backend->start(std::vector(streams.size(), 40));
    backend->advance(1 << 20);
    std::vector<std::vector<double>> found(streams.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = backend->leader(i);
    return found;
  };
  const std::vector<Stream> streams{{1, 0}, {2, 0}, {2, 5}};
  const auto together = leaders(streams);
  EXPECT_NE(together[0], together[1]);
  for (std::size_t i = 0; i < streams.size(); ++i) {
    EXPECT_EQ(leaders(std::span(streams).subspan(i, 1)).front(), together[i]);
  }
}

TEST(ParticleSwarm, ConvergesAndContinuesIdenticallyInACopy) {
  const StopRule<double> never{not_a_number(), 0, 1000};
  ParticleSwarm<double> swarm(
      {20, Topology::ring, Boundary::reflect, {0.7, 0, 0.7, 0, 1.5, 1.5}, never, {{-5, 5, 2}}},
      {1, 0}, 200);
  const auto iterate = [](ParticleSwarm<double>& each) {
    std::vector<double> costs;
    for (const double x : each.ask()) costs.push_back(square(x - 2));
    each.tell(costs);
  };
  iterate(swarm);
  swarm.ask();
  ParticleSwarm<double> copy = swarm;
  while (swarm.progress.running()) iterate(swarm);
  while (copy.progress.running()) iterate(copy);
  EXPECT_NEAR(swarm.leader().front(), 2, 1e-6);
  EXPECT_EQ(copy.position, swarm.position);
}

}  // namespace
}  // namespace swarmfit::test
