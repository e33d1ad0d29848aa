#include <gmock/gmock.h>

#include <array>

#include "portable/methods/learning.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using ::testing::ElementsAre;

std::vector<int> members_of(Topology topology, int particles, int particle, int iteration = 1) {
  const Neighbourhood neighbours({topology, particles, {1, 0}, iteration}, particle);
  std::vector<int> members(neighbours.size());
  for (int k = 0; k < neighbours.size(); ++k) members[k] = neighbours[k];
  return members;
}

TEST(Topologies, ListTheirNeighbours) {
  EXPECT_THAT(members_of(Topology::global, 4, 2), ElementsAre(2, 3, 0, 1));
  EXPECT_THAT(members_of(Topology::ring, 9, 0), ElementsAre(0, 1, 8));
  EXPECT_THAT(members_of(Topology::von_neumann, 17, 15), ElementsAre(15, 16, 14, 2, 11));
  EXPECT_THAT(members_of(Topology::von_neumann, 1, 0), ::testing::Each(0));
  EXPECT_EQ(members_of(Topology::random, 1000, 5, 1), members_of(Topology::random, 1000, 5, 19));
  EXPECT_NE(members_of(Topology::random, 1000, 5, 1), members_of(Topology::random, 1000, 5, 20));
}

TEST(Boundaries, WrapKeepsTheVelocityAndAFixedParameter) {
  const auto [position, velocity] = travel<double>(Boundary::wrap, {1, 3, 9}, 2.5, -4);
  EXPECT_EQ(position, 2.5);
  EXPECT_EQ(velocity, -4);
  EXPECT_EQ(travel<double>(Boundary::wrap, {1, 3, 9}, 2.5, 1).position, 1.5);
  EXPECT_EQ(travel<double>(Boundary::wrap, {1, 1, 0}, 1, 1).position, 1);
}

TEST(Learners, OnlyTheLoserOfEachPairMovesAndTowardTheWinner) {
  constexpr int kParticles = 11;
  const std::array<double, kParticles> places{4, 9, 1, 7, 3, 10, 0, 8, 2, 6, 5};
  const Motion<double> motion{1, 0, 1, 0, 1, 0, Rule::competitive};
  for (int iteration = 1; iteration < 9; ++iteration) {
    int moved = 0;
    for (int p = 0; p < kParticles; ++p) {
      const Learner<double> learner({Topology::ring, kParticles, {1, 0}, iteration}, motion, p, 6,
                                    places.data());
      const double next = learner
                              .move(Boundary::clamp, {-99, 99, 99}, {places[p], 0}, 0, 0x80008000U,
                                    [&](int other) { return places.at(other); })
                              .position;
      EXPECT_LE(next, places[p]);
      moved += next < places[p] ? 1 : 0;
    }
    EXPECT_EQ(moved, kParticles / 2);
  }
}

SWARMFIT_ON_EACH_DEVICE(Variants);

TEST_P(Variants, EachConvergesAndComprehensiveLearningLeavesLocalMinima) {
  settings.swarm.strategy = Strategy::plain;
  settings.swarm.particles = 24;
  settings.swarm.iterations = 700;
  settings.polish = false;
  const auto cost = [&](Rule rule, Topology topology, Boundary boundary, ObjectiveKind function) {
    settings.swarm.rule = rule;
    settings.swarm.topology = topology;
    settings.swarm.boundary = boundary;
    return solve_function(function, 5, settings).number("cost");
  };
  using enum ObjectiveKind;
  EXPECT_LT(cost(Rule::inertia, Topology::von_neumann, Boundary::wrap, sphere), 1e-12);
  EXPECT_LT(cost(Rule::inertia, Topology::random, Boundary::clamp, sphere), 1e-12);
  EXPECT_LT(cost(Rule::fully_informed, Topology::ring, Boundary::reflect, sphere), 1e-12);
  EXPECT_LT(cost(Rule::competitive, Topology::random, Boundary::reflect, sphere), 1e-12);
  EXPECT_LT(cost(Rule::comprehensive, Topology::global, Boundary::reflect, rastrigin), 0.1);
}

}  // namespace
}  // namespace swarmfit::test
