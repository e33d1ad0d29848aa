// Accuracy on real faces. SWARMFIT_DATA names a folder with aflw2000/ and models/:
// docs/reference/accuracy.md.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <sstream>

#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

constexpr int kSide = 450;

class Aflw : public OnEachDevice {
 protected:
  void SetUp() override {
    OnEachDevice::SetUp();
    const char* data = std::getenv("SWARMFIT_DATA");
    if (data == nullptr) GTEST_SKIP() << "SWARMFIT_DATA is not set";
    folder = data;
    pose::readers::open_landmarks(folder / "aflw2000/landmarks.csv", {})->read(10000, faces);
  }

  // The data set's own angles are those of R = Rx(-pitch) Ry(yaw) Rz(roll).
  double mean_absolute_error(const pose::Faces& input, const pose::Model& model) {
    pose::PoseOptions options;
    options.camera.width = kSide;
    options.camera.height = kSide;
    options.camera.focal_px = Range{5000, 5000};
    const Solved solved = solve_faces(input, model, options, settings);

    std::ifstream truth(folder / "aflw2000/truth.csv");
    std::string line;
    std::getline(truth, line);
    double total = 0;
    int counted = 0;
    for (std::size_t row = 0; std::getline(truth, line); ++row) {
      std::ranges::replace(line, ',', ' ');
      std::string id;
      Angles wanted{};
      std::istringstream(line) >> id >> wanted.yaw >> wanted.pitch >> wanted.roll;
      EXPECT_EQ(solved.text("id", row), id);
      EXPECT_GT(solved.number("tz_mm", row), 0);
      if (std::max({std::abs(wanted.yaw), std::abs(wanted.pitch), std::abs(wanted.roll)}) > 99)
        continue;
      const auto r = rotation_of(solved.number("yaw_deg", row), solved.number("pitch_deg", row),
                                 solved.number("roll_deg", row));
      const auto miss = [](double radians, double degrees) {
        return std::abs(std::remainder(radians / kRadiansPerDegree - degrees, 360));
      };
      total += miss(std::asin(r.z.x), wanted.yaw) + miss(std::atan2(r.z.y, r.z.z), wanted.pitch) +
               miss(std::atan2(-r.y.x, r.x.x), wanted.roll);
      counted += 3;
    }
    RecordProperty("mae", std::to_string(total / counted));
    return total / counted;
  }

  std::filesystem::path folder;
  pose::Faces faces;
};

INSTANTIATE_TEST_SUITE_P(Each, Aflw,
                         ::testing::Values(DeviceKind::reference, DeviceKind::cpu,
                                           DeviceKind::cuda),
                         device_name);

TEST_P(Aflw, BuiltInFace) {
  EXPECT_LE(mean_absolute_error(faces, pose::readers::built_in_face()), 3.6);
}

TEST_P(Aflw, MediaPipeModel) {
  EXPECT_LE(
      mean_absolute_error(faces, pose::readers::read_model(folder / "models/mediapipe68.csv")),
      4.0);
}

TEST_P(Aflw, FivePoints) {
  pose::Faces five = faces;
  five.coordinates.clear();
  for (std::size_t first = 0; first < faces.coordinates.size(); first += 136) {
    for (const auto& [from, to] :
         {std::pair<std::size_t, std::size_t>{36, 41}, {42, 47}, {30, 30}, {48, 48}, {54, 54}}) {
      for (const int axis : {0, 1}) {
        double sum = 0;
        for (std::size_t i = from; i <= to; ++i) sum += faces.coordinates[first + 2 * i + axis];
        five.coordinates.push_back(sum / static_cast<double>(to - from + 1));
      }
    }
  }
  EXPECT_LE(mean_absolute_error(five, pose::readers::built_in_face()), 4.5);
}

pose::Faces thrown_anywhere(pose::Faces faces, std::size_t count) {
  std::mt19937 random(1);
  std::vector<std::size_t> order(68);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t first = 0; first < faces.coordinates.size(); first += 136) {
    std::ranges::shuffle(order, random);
    for (std::size_t i = 0; i < 2 * count; ++i) {
      faces.coordinates[first + 2 * order[i / 2] + i % 2] =
          std::uniform_real_distribution<>(0, kSide)(random);
    }
  }
  return faces;
}

TEST_P(Aflw, AQuarterThrownAnywhere) {
  EXPECT_LE(mean_absolute_error(thrown_anywhere(faces, 17), pose::readers::built_in_face()), 4.2);
}

TEST_P(Aflw, MostThrownAnywhere) {
  if (GetParam() == DeviceKind::reference) GTEST_SKIP() << "too slow; see MostlyWrong";
  EXPECT_LE(mean_absolute_error(thrown_anywhere(faces, 48), pose::readers::built_in_face()), 3.6);
}

}  // namespace
}  // namespace swarmfit::test
