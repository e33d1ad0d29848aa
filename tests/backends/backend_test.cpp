// What both CPU back ends promise their caller, beyond the arithmetic of a step.
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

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

  // Its function is empty, so a back end that called it would throw.
  static std::unique_ptr<backends::Backend> started_black_box(int iterations) {
    Plan plan = sphere_plan();
    plan.problem.form.kind = ObjectiveKind::black_box;
    plan.problem.form.header = 0;
    auto backend = backends::make_backend(plan, 5);
    EXPECT_EQ(backend->capacity(), 1);
    backend->load(backends::row_streams(7, 0, 1));
    backend->start(std::array{iterations});
    return backend;
  }

  static ParticleSwarm<double> plain_swarm(int iterations) {
    const Plan plan = sphere_plan();
    return {{plan.particles, plan.topology, plan.boundary, plan.motion, plan.stop,
             Rules<double>(plan).intervals},
            {7, 0},
            iterations};
  }

  static std::vector<double> sphere_costs(std::span<const double> points) {
    std::vector<double> costs(points.size() / kBoxDimensions);
    for (std::size_t i = 0; i < points.size(); ++i) costs[i / kBoxDimensions] += square(points[i]);
    return costs;
  }
};

INSTANTIATE_TEST_SUITE_P(Both, CpuBackend,
                         ::testing::Values(DeviceKind::reference, DeviceKind::cpu));

TEST_P(CpuBackend, AsksForThePointsOfThePlainSwarm) {
  const auto backend = started_black_box(5);
  ParticleSwarm<double> swarm = plain_swarm(5);
  for (; swarm.progress.running(); backend->advance(1)) {
    const std::span<const double> wanted = swarm.ask();
    ASSERT_EQ(backend->ask().size(), wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i)
      EXPECT_NEAR(backend->ask()[i], wanted[i], 1e-11);
    backend->tell(sphere_costs(backend->ask()));
    EXPECT_TRUE(backend->ask().empty());
    swarm.tell(sphere_costs(wanted));
  }
  EXPECT_TRUE(backend->ask().empty());
  EXPECT_EQ(backend->progress().front().iteration, 5);
  EXPECT_EQ(backend->progress().front().leader.particle, swarm.progress.leader.particle);
}

TEST_P(CpuBackend, RestoresABlackBoxWithoutEvaluatingItsStartAgain) {
  const auto original = started_black_box(9);
  original->tell(sphere_costs(original->ask()));
  const auto resumed = started_black_box(9);
  resumed->restore(original->states(), original->progress());
  EXPECT_TRUE(resumed->ask().empty());
  original->advance(1);
  resumed->advance(1);
  EXPECT_TRUE(std::ranges::equal(resumed->ask(), original->ask()));
}

TEST_P(CpuBackend, NeverLetsACostThatIsNotFiniteWin) {
  const auto backend = started_black_box(1);
  std::vector<double> costs(kBoxParticles, not_a_number());
  costs[1] = -infinity<double>();
  costs[4] = 3;
  backend->tell(costs);
  EXPECT_EQ(backend->progress().front().leader.particle, 4);
}

TEST_P(CpuBackend, RefusesCallsOutOfTurn) {
  const auto backend = started_black_box(3);
  EXPECT_THROW(backend->advance(1), std::logic_error);
  EXPECT_THROW(backend->states(), std::logic_error);
  EXPECT_THROW(backend->tell(std::array{1.0}), std::logic_error);
  EXPECT_THROW(backend->load(backends::row_streams(1, 0, 2)), std::logic_error);
}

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
