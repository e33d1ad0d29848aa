// Whole solves, with their results in memory.
#pragma once

#include <fmt/ranges.h>

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "apps/pose/scene.hpp"
#include "search/solver.hpp"

namespace swarmfit::test {

struct Solved {
  std::map<std::string, std::vector<double>> numbers;
  // To compare by, since an empty cell is not equal to itself.
  [[nodiscard]] std::string exact_numbers() const { return fmt::format("{}", numbers); }
  std::map<std::string, std::vector<std::string>> texts;
  std::vector<std::string> warnings;
  search::Outcome outcome;

  [[nodiscard]] double number(const std::string& column, std::size_t row = 0) const {
    return numbers.at(column).at(row);
  }
  [[nodiscard]] std::string text(const std::string& column, std::size_t row = 0) const {
    return texts.at(column).at(row);
  }
};

Solved solve(search::Solver& solver, runtime::Context context = {});
Solved solve_function(ObjectiveKind function, int dimensions, const Settings& settings);
Solved solve_faces(const pose::Faces& faces, const pose::Model& model, pose::PoseOptions options,
                   const Settings& settings);

// The camera of a default SceneOptions.
pose::PoseOptions scene_camera();
pose::Model five_point_face();

// The angle of the rotation between a row's pose and the true one.
double degrees_off(const Solved& solved, std::size_t row, const Angles& truth);

bool has_gpu();

// For a suite that runs on every device, and skips the GPU where there is none.
class OnEachDevice : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override;

  Settings settings;
};

std::string device_name(const ::testing::TestParamInfo<DeviceKind>& info);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SWARMFIT_ON_EACH_DEVICE(Suite)                                                          \
  using Suite = ::swarmfit::test::OnEachDevice;                                                 \
  INSTANTIATE_TEST_SUITE_P(                                                                     \
      Each, Suite, ::testing::Values(DeviceKind::reference, DeviceKind::cpu, DeviceKind::cuda), \
      ::swarmfit::test::device_name)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace swarmfit::test
