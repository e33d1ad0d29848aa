// The default search beside a local solver: the same polish, started from a frontal pose.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "apps/pose/observations.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "backends/simd/backend.hpp"
#include "portable/models/pose_polish.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

constexpr pose::SceneOptions kScene{
    .faces = 500, .depth = {400, 1000}, .field = 0.7, .shape = 1, .noise_px = 1};
constexpr double kFailure = 10;  // degrees

struct Failures {
  int swarm = 0;
  int local = 0;
};

Solved solve_from_frontal(const pose::Model& model, const pose::Faces& faces) {
  const pose::PoseSetup setup =
      pose::set_up_pose(model, scene_camera(), static_cast<int>(model.points.size()), "");
  const CpuPolisher polish =
      setup.problem.polish->on_cpu(setup.problem, backends::simd::available_kernels().front());
  std::vector<double> row(setup.problem.form.row_size());
  std::vector<double> record(pose::polished_size(setup.polish));
  const std::array<double, 3> frontal{};
  Solved solved;
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    pose::pack_face(setup, faces, face, row);
    polish(row.data(), frontal.data(), 100, record.data());
    const double* x = &record[pose::kParameters];
    solved.numbers["yaw_deg"].push_back(x[pose::kYaw]);
    solved.numbers["pitch_deg"].push_back(x[pose::kPitch]);
    solved.numbers["roll_deg"].push_back(x[pose::kRoll]);
  }
  return solved;
}

Failures count_failures(const pose::Model& model, const pose::Scene& scene) {
  const Solved swarm = solve_faces(scene.faces, model, scene_camera(), {});
  const Solved local = solve_from_frontal(model, scene.faces);
  Failures failures;
  for (std::size_t face = 0; face < scene.truth.size(); ++face) {
    failures.swarm += degrees_off(swarm, face, scene.truth[face].angles) > kFailure ? 1 : 0;
    failures.local += degrees_off(local, face, scene.truth[face].angles) > kFailure ? 1 : 0;
  }
  ::testing::Test::RecordProperty("swarm", failures.swarm);
  ::testing::Test::RecordProperty("local", failures.local);
  return failures;
}

Failures with_wild(double share) {
  pose::SceneOptions options = kScene;
  options.wild = share;
  return count_failures(pose::readers::built_in_face(),
                        pose::generate_scene(pose::readers::built_in_face(), options));
}

TEST(Robustness, CleanFaces) { EXPECT_EQ(with_wild(0).swarm, 0); }

TEST(Robustness, AQuarterWild) { EXPECT_LE(with_wild(0.25).swarm, 2); }

TEST(Robustness, TwoFifthsWild) {
  const Failures failures = with_wild(0.4);
  EXPECT_LE(failures.swarm, 2);
  EXPECT_LT(failures.swarm, failures.local);
}

TEST(Robustness, TwoThirdsMissing) {
  pose::Scene scene = pose::generate_scene(pose::readers::built_in_face(), kScene);
  for (std::size_t i = 0; i < scene.faces.coordinates.size(); ++i) {
    if (i / 2 % 3 != 0) scene.faces.coordinates[i] = std::numeric_limits<double>::quiet_NaN();
  }
  EXPECT_LE(count_failures(pose::readers::built_in_face(), scene).swarm, 2);
}

// A detector puts the hidden side of the jaw on the face's outline.
TEST(Robustness, FarJawOnTheSilhouette) {
  pose::SceneOptions options = kScene;
  options.most = {88, 20, 0};
  pose::Scene scene = pose::generate_scene(pose::readers::built_in_face(), options);
  for (std::size_t face = 0; face < options.faces; ++face) {
    double* points = &scene.faces.coordinates[136 * face];
    const double outward = scene.truth[face].angles.yaw > 0 ? -1 : 1;
    const double band = 25 * options.focal / scene.truth[face].translation.z;
    for (std::size_t step = 0; step < 8; ++step) {
      double* jaw = points + 2 * (outward < 0 ? step : 16 - step);
      for (const std::size_t edge : {17, 26, 36, 45, 48, 54, 8}) {
        const double* other = points + 2 * edge;
        if (std::abs(other[1] - jaw[1]) < band)
          jaw[0] = outward * std::max(outward * jaw[0], outward * other[0]);
      }
    }
  }
  EXPECT_LE(count_failures(pose::readers::built_in_face(), scene).swarm, 2);
}

TEST(Robustness, AnObjectInAnyOrientation) {
  const pose::Model wedge{
      {{0, 0, 0}, {100, 0, 0}, {0, 60, 0}, {0, 0, 40}, {70, 50, 10}, {20, 30, 70}}, {}, {}};
  pose::SceneOptions options = kScene;
  options.most = {180, 89, 180};
  const Failures failures = count_failures(wedge, pose::generate_scene(wedge, options));
  EXPECT_LT(failures.swarm, failures.local);
}

SWARMFIT_ON_EACH_DEVICE(MostlyWrong);

pose::Scene mostly_wild(const pose::Model& model, double share, Angles most = kScene.most) {
  pose::SceneOptions options = kScene;
  options.faces = 24;
  options.wild = share;
  options.most = most;
  return pose::generate_scene(model, options);
}

void expect_right(const Solved& solved, const pose::Scene& scene) {
  for (std::size_t face = 0; face < scene.truth.size(); ++face) {
    EXPECT_LT(degrees_off(solved, face, scene.truth[face].angles), kFailure) << face;
    EXPECT_EQ(solved.text("status", face), "ok") << face;
  }
}

TEST_P(MostlyWrong, ScatteredLandmarks) {
  const pose::Scene scene = mostly_wild(pose::readers::built_in_face(), 0.7);
  expect_right(solve_faces(scene.faces, pose::readers::built_in_face(), scene_camera(), settings),
               scene);
}

// A mask: the detector puts the nose, the mouth and the jaw anywhere on it.
TEST_P(MostlyWrong, ABlockOfLandmarks) {
  pose::Scene scene = mostly_wild(pose::readers::built_in_face(), 0, {50, 25, 30});
  std::mt19937 random(1);
  for (std::size_t face = 0; face < scene.truth.size(); ++face) {
    double* points = &scene.faces.coordinates[136 * face];
    const std::array mouth{points[2 * 62], points[2 * 62 + 1]};
    const double reach = 60 * kScene.focal / scene.truth[face].translation.z;
    for (std::size_t i = 0; i < 136; ++i) {
      const std::size_t point = i / 2;
      if ((point < 2 || point > 14) && (point < 31 || point > 35) && point < 48) continue;
      points[i] = mouth.at(i % 2) + std::uniform_real_distribution(-reach, reach)(random);
    }
  }
  const Solved solved =
      solve_faces(scene.faces, pose::readers::built_in_face(), scene_camera(), settings);
  for (std::size_t face = 0; face < scene.truth.size(); ++face) {
    EXPECT_LT(degrees_off(solved, face, scene.truth[face].angles), kFailure) << face;
  }
}

TEST_P(MostlyWrong, ARigidObjectInAnyOrientation) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> side(0, 150);
  for (const auto& [count, share] : {std::pair{20, 0.6}, {300, 0.75}}) {
    pose::Model cloud;
    for (int i = 0; i < count; ++i)
      cloud.points.push_back({side(random), side(random), side(random)});
    const pose::Scene scene = mostly_wild(cloud, share, {180, 89, 180});
    expect_right(solve_faces(scene.faces, cloud, scene_camera(), settings), scene);
  }
}

TEST_P(MostlyWrong, ChanceIsNoConsensus) {
  const pose::Scene scene = mostly_wild(pose::readers::built_in_face(), 1);
  const Solved solved =
      solve_faces(scene.faces, pose::readers::built_in_face(), scene_camera(), settings);
  EXPECT_EQ(std::ranges::count(solved.texts.at("status"), "poor_fit"), 24);
}

TEST(Robustness, OtherRowsAndThreadsChangeNoConsensus) {
  const pose::Model model = pose::readers::built_in_face();
  const pose::Scene wild = mostly_wild(model, 0.7);
  pose::Faces mixed = mostly_wild(model, 0).faces;
  std::copy_n(&wild.faces.coordinates[136 * 17], 136, &mixed.coordinates[136 * 17]);
  Settings alone;
  alone.threads = 1;
  EXPECT_EQ(solve_faces(mixed, model, scene_camera(), alone).number("yaw_deg", 17),
            solve_faces(wild.faces, model, scene_camera(), {}).number("yaw_deg", 17));
}

}  // namespace
}  // namespace swarmfit::test
