#include "portable/models/angles.hpp"

#include <gtest/gtest.h>
#include <Eigen/Geometry>

#include <cmath>
#include <string>

#include "apps/pose/readers/model_file.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

// Rx(pitch) Ry(yaw) Rz(roll) v
Vector3<double> turned(const Angles& angles, const Vector3<double>& v) {
  return rotate(
      rotation_of(0.0, angles.pitch, 0.0),
      rotate(rotation_of(angles.yaw, 0.0, 0.0), rotate(rotation_of(0.0, 0.0, angles.roll), v)));
}

TEST(AngleConventions, DescribeTheSameRotationByTheirDefinitions) {
  for (const Angles& ours : {Angles{0, 0, 0}, {40, 25, -15}, {-105, -30, 170}, {90, 0, 20}}) {
    const Rotation<double> rotation = rotation_of(ours.yaw, ours.pitch, ours.roll);
    const Angles openface = pose::in_convention({ours, {}}, pose::AngleConvention::openface).value;
    const Angles aflw = pose::in_convention({ours, {}}, pose::AngleConvention::aflw).value;
    for (const Angles& theirs : {openface, {aflw.yaw, -aflw.pitch, aflw.roll}}) {
      EXPECT_NEAR(dot(turned(theirs, {1, 0, 0}), rotation.x), 1, 1e-12) << ours.yaw;
      EXPECT_NEAR(dot(turned(theirs, {0, 1, 0}), rotation.y), 1, 1e-12) << ours.yaw;
    }
  }
}

TEST(AngleConventions, LosePitchAndRollTowardProfile) {
  const Angles at_60 =
      pose::in_convention({{60, 0, 0}, {1, 2, 3}}, pose::AngleConvention::aflw).deviation;
  EXPECT_NEAR(at_60.yaw, 1, 1e-9);
  EXPECT_NEAR(at_60.pitch, 2 / 0.5, 1e-9);                // over the yaw's cosine
  EXPECT_NEAR(at_60.roll, std::sqrt(9 + 4 * 3.0), 1e-9);  // with the pitch's, times its tangent
  EXPECT_EQ(
      pose::in_convention({{90, 0, 0}, {1, 2, 3}}, pose::AngleConvention::aflw).deviation.pitch,
      180);
}

TEST(AngleConventions, KeepTheRotationVectorAndCoverTheTruth) {
  const pose::Model face = pose::readers::built_in_face();
  const pose::Scene scene = pose::generate_scene(
      face, {.faces = 150, .most = {75, 40, 40}, .depth = {400, 1500}, .shape = 1, .noise_px = 1});
  pose::PoseOptions options = scene_camera();
  const Solved ours = solve_faces(scene.faces, face, options, {});
  options.angles = pose::AngleConvention::aflw;
  const Solved solved = solve_faces(scene.faces, face, options, {});
  EXPECT_EQ(solved.numbers.at("rvec_x"), ours.numbers.at("rvec_x"));

  double covered = 0;
  for (std::size_t row = 0; row < scene.truth.size(); ++row) {
    const Angles truth = pose::in_convention({scene.truth[row].angles, {}}, options.angles).value;
    for (const auto& [name, angle] : {std::pair<std::string, double>{"yaw", truth.yaw},
                                      {"pitch", truth.pitch},
                                      {"roll", truth.roll}}) {
      const double miss = std::abs(solved.number(name + "_deg", row) - angle);
      covered += miss < 2 * solved.number(name + "_sd_deg", row) ? 1.0 / 450 : 0;
    }
  }
  EXPECT_GT(covered, 0.90);
  EXPECT_LT(covered, 0.99);
}

TEST(Angles, GiveTheRodriguesVectorOfAnyRotation) {
  EXPECT_EQ(pose::rodrigues_vector(rotation_of(0.0, 0.0, 0.0)).x, 0);
  for (const auto& [yaw, pitch, roll] :
       {Angles{20, -30, 40}, {170, 10, -5}, {5, -165, 12}, {-8, 6, 175}, {-150, 0, 20}}) {
    const Rotation<double> r = rotation_of(yaw, pitch, roll);
    const Eigen::AngleAxisd turn(
        Eigen::Matrix3d{{r.x.x, r.y.x, r.z.x}, {r.x.y, r.y.y, r.z.y}, {r.x.z, r.y.z, r.z.z}});
    const auto [x, y, z] = pose::rodrigues_vector(r);
    EXPECT_LT((Eigen::Vector3d(x, y, z) - turn.angle() * turn.axis()).norm(), 1e-14) << yaw;
  }
}

}  // namespace
}  // namespace swarmfit::test
