#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "apps/pose/layouts.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "swarmfit/error.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

SWARMFIT_ON_EACH_DEVICE(Pose);

// The angle that `share` of the faces are within.
double degrees_off(const Solved& solved, const pose::Scene& scene, double share = 1) {
  std::vector<double> errors;
  errors.reserve(scene.truth.size());
  for (const pose::TruePose& truth : scene.truth) {
    errors.push_back(test::degrees_off(solved, errors.size(), truth.angles));
  }
  std::ranges::sort(errors);
  return errors.at(static_cast<std::size_t>(share * static_cast<double>(errors.size() - 1)));
}

void expect_exact(const pose::Model& model, const pose::SceneOptions& options,
                  const Settings& settings) {
  const pose::Scene scene = pose::generate_scene(model, options);
  const Solved solved = solve_faces(scene.faces, model, scene_camera(), settings);
  EXPECT_LT(degrees_off(solved, scene), 0.05);
  EXPECT_THAT(solved.texts.at("status"), Each("ok"));
  for (std::size_t row = 0; options.shape == 0 && row < options.faces; ++row) {
    const Vector3<double>& t = scene.truth[row].translation;
    ASSERT_LT(std::hypot(solved.number("tx_mm", row) - t.x, solved.number("ty_mm", row) - t.y,
                         solved.number("tz_mm", row) - t.z),
              1e-3 * t.z);
  }
}

TEST_P(Pose, RecoversNoiseFreeFaces) {
  const std::size_t faces = GetParam() == DeviceKind::cuda ? 20000 : 300;
  expect_exact(pose::readers::built_in_face(), {.faces = faces}, settings);
  expect_exact(pose::readers::built_in_face(), {.faces = faces, .seed = 2, .shape = 1}, settings);
  expect_exact(five_point_face(), {.faces = faces, .seed = 3}, settings);
}

TEST_P(Pose, RecoversAnyRigidObjectInAnyOrientation) {
  const pose::Model wedge{
      {{500, 0, 0}, {600, 0, 0}, {500, 60, 0}, {500, 0, 40}, {570, 50, 10}, {520, 30, 70}}, {}, {}};
  expect_exact(wedge, {.faces = 200, .most = {180, 89, 180}, .depth = {1000, 3000}}, settings);
}

TEST_P(Pose, IgnoresWildLandmarks) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene = pose::generate_scene(face, {.faces = 200,
                                                        .depth = {400, 1000},
                                                        .field = 0.7,
                                                        .shape = 1,
                                                        .noise_px = 0.5,
                                                        .wild = 0.25});
  EXPECT_LT(degrees_off(solve_faces(scene.faces, face, scene_camera(), settings), scene), 5);
}

TEST_P(Pose, ReportsDeviationsThatCoverTheTruth) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene =
      pose::generate_scene(face, {.faces = 400, .depth = {400, 1500}, .shape = 1, .noise_px = 1});
  const Solved solved = solve_faces(scene.faces, face, scene_camera(), settings);
  double covered = 0;
  for (std::size_t row = 0; row < scene.truth.size(); ++row) {
    const auto [yaw, pitch, roll] = scene.truth[row].angles;
    for (const auto& [name, truth] :
         {std::pair<std::string, double>{"yaw", yaw}, {"pitch", pitch}, {"roll", roll}}) {
      const double miss = std::abs(solved.number(name + "_deg", row) - truth);
      covered += miss < 2 * solved.number(name + "_sd_deg", row) ? 1.0 / 1200 : 0;
    }
  }
  EXPECT_GT(covered, 0.90);
  EXPECT_LT(covered, 0.99);
}

TEST_P(Pose, FitsTheFocalLengthAndKeepsFixedParameters) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene = pose::generate_scene(face, {.faces = 20, .depth = {500, 500}});
  for (const pose::PoseSearch search : {pose::PoseSearch::automatic, pose::PoseSearch::all}) {
    pose::PoseOptions options = scene_camera();
    options.search = search;
    options.shape = 2;
    options.camera.focal_px = Range{100, 900};
    options.bounds[2] = Range{500, 500};
    const Solved solved = solve_faces(scene.faces, face, options, settings);
    EXPECT_LT(degrees_off(solved, scene), 0.05);
    EXPECT_THAT(solved.numbers.at("tz_mm"), Each(500));
    EXPECT_THAT(solved.numbers.at("focal_px"), Each(::testing::DoubleNear(600, 0.1)));
  }
}

TEST_P(Pose, PrintsTheCostOfThePrintedPoseWhenCutOff) {
  pose::Model model = five_point_face();
  model.weights.clear();
  const pose::Faces faces = pose::generate_scene(model, {.noise_px = 1}).faces;
  pose::PoseOptions options = scene_camera();
  options.search = pose::PoseSearch::all;
  options.loss = Loss::squares;
  options.shape = 0;
  settings.polish = false;
  settings.swarm.iterations = 3;
  const Solved solved = solve_faces(faces, model, options, settings);

  const auto rotation =
      rotation_of(solved.number("yaw_deg"), solved.number("pitch_deg"), solved.number("roll_deg"));
  const Vector3<double> t{solved.number("tx_mm"), solved.number("ty_mm"), solved.number("tz_mm")};
  double cost = 0;
  for (std::size_t i = 0; i < 5; ++i) {
    const auto [x, y, z] = model.points[i];
    const Vector3<double> c = transform(t, rotation, Vector3<double>{x, y, z});
    cost += square(320 + 600 * c.x / c.z - faces.coordinates[2 * i]) +
            square(240 + 600 * c.y / c.z - faces.coordinates[2 * i + 1]);
  }
  EXPECT_NEAR(solved.number("cost"), cost, 1e-9 * cost);
  EXPECT_NEAR(solved.number("rms_px"), std::sqrt(cost / 5), 1e-9);
}

TEST_P(Pose, GivesEachDoubtfulFaceItsStatus) {
  const pose::Model face = pose::readers::built_in_face();
  pose::Scene scene = pose::generate_scene(face, {.faces = 7, .most = {40, 20, 20}});
  const auto row = [&](std::size_t i) {
    return std::span(scene.faces.coordinates).subspan(136 * i, 136);
  };
  std::ranges::fill(row(0).first(40), kNan);
  std::ranges::fill(row(1).subspan(6), kNan);
  std::ranges::fill(row(2), 100);
  for (std::size_t i = 0; i < 136; ++i) row(3)[i] = 100 + static_cast<double>(i - i % 2);
  row(4)[9] = infinity<double>();
  scene.faces.broken[5] = 1;
  for (std::size_t i = 0; i < 136; ++i) {
    if (i / 2 != 8 && i / 2 != 30 && i / 2 != 36 && i / 2 != 45) row(6)[i] = kNan;
  }
  const Solved solved = solve_faces(scene.faces, face, scene_camera(), settings);
  EXPECT_THAT(solved.texts.at("status"),
              ::testing::ElementsAre("ok", "too_few_points", "too_few_points",
                                     ::testing::AnyOf("poor_fit", "unidentifiable"), "not_finite",
                                     "bad_row", "ok"));
  EXPECT_LT(test::degrees_off(solved, 0, scene.truth[0].angles), 0.05);
  EXPECT_EQ(solved.number("points", 0), 48);
  EXPECT_EQ(solved.number("points", 6), 4);
  EXPECT_TRUE(std::isnan(solved.number("yaw_deg", 1)));
  EXPECT_EQ(solved.outcome.unsolved, 4);
}

TEST_P(Pose, RepeatsOnAnyNumberOfThreads) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Faces faces =
      pose::generate_scene(face, {.faces = 150, .shape = 1, .noise_px = 1, .wild = 0.1}).faces;
  settings.threads = 1;
  const Solved alone = solve_faces(faces, face, scene_camera(), settings);
  settings.threads = 3;
  EXPECT_EQ(alone.numbers, solve_faces(faces, face, scene_camera(), settings).numbers);
}

pose::Faces changed(pose::Faces faces, int points, bool swap_sides, bool flip_x, bool flip_y) {
  const std::vector<int> opposite = pose::opposite_landmarks(points);
  const std::vector<double> before = faces.coordinates;
  for (std::size_t i = 0; i < before.size(); i += 2) {
    const std::size_t point = i / 2 % points;
    const std::size_t from = swap_sides ? i + 2 * (opposite[point] - point) : i;
    faces.coordinates[i] = flip_x ? 640 - before[from] : before[from];
    faces.coordinates[i + 1] = flip_y ? 480 - before[from + 1] : before[from + 1];
  }
  return faces;
}

TEST(Conventions, AMirroredImageGivesTheRealHead) {
  for (const pose::Model& model : {pose::readers::built_in_face(), five_point_face()}) {
    const pose::Scene scene = pose::generate_scene(model, {.faces = 10});
    pose::PoseOptions options = scene_camera();
    options.mirrored = true;
    const pose::Faces selfies =
        changed(scene.faces, static_cast<int>(model.points.size()), true, true, false);
    EXPECT_LT(degrees_off(solve_faces(selfies, pose::readers::built_in_face(), options, {}), scene),
              0.05);
  }
}

TEST(Conventions, MixUpsFitPoorlyAndAreNamed) {
  for (const pose::Model& model : {pose::readers::built_in_face(), five_point_face()}) {
    const auto points = static_cast<int>(model.points.size());
    const pose::Faces faces =
        pose::generate_scene(model, {.faces = 10, .most = {25, 15, 20}, .field = 0.3}).faces;
    for (const bool swapped : {true, false}) {
      const Solved solved =
          solve_faces(changed(faces, points, swapped, false, !swapped), model, scene_camera(), {});
      EXPECT_THAT(solved.texts.at("status"), Each("poor_fit"));
      EXPECT_THAT(solved.warnings,
                  Contains(HasSubstr(swapped ? "left and right" : "y seems to point up")));
    }
  }
}

TEST(Conventions, SharesOfTheImageNeedTheirKey) {
  const pose::Model face = pose::readers::built_in_face();
  pose::Scene scene = pose::generate_scene(face, {.faces = 3, .field = 0.5});
  for (std::size_t i = 0; i < scene.faces.coordinates.size(); ++i) {
    scene.faces.coordinates[i] /= i % 2 == 0 ? 640 : 480;
  }
  pose::PoseOptions options = scene_camera();
  EXPECT_THAT([&] { solve_faces(scene.faces, face, options, {}); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("pose.normalized")));
  options.normalized = true;
  EXPECT_LT(degrees_off(solve_faces(scene.faces, face, options, {}), scene), 0.05);
}

TEST(BuiltInFace, IsSymmetricWithAtLeastTenModes) {
  const pose::Model face = pose::readers::built_in_face();
  const std::vector<int> opposite = pose::opposite_landmarks(68);
  const auto expect_symmetric = [&](const std::vector<pose::Point3>& points) {
    for (std::size_t i = 0; i < 68; ++i) {
      const auto [x, y, z] = points.at(opposite[i]);
      EXPECT_EQ(points[i], (pose::Point3{-x, y, z})) << i;
    }
  };
  expect_symmetric(face.points);
  for (const pose::Mode& mode : face.modes) expect_symmetric(mode.displacement);
  EXPECT_GE(face.modes.size(), 10);
}

}  // namespace
}  // namespace swarmfit::test
