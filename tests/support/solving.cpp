#include "tests/support/solving.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "apps/minimize/test_function.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/layouts.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "apps/pose/solver.hpp"
#include "cuda/backend.hpp"
#include "job/words.hpp"

namespace swarmfit::test {
namespace {

class Collector final : public ResultSink {
 public:
  explicit Collector(Solved& solved) : solved_(solved) {}

  void begin(const Table& /*no_rows*/) override {}

  void write(const Table& block) override {
    for (const Column& column : block.columns()) {
      if (column.is_text()) {
        std::ranges::copy(column.texts, std::back_inserter(solved_.texts[column.name]));
      } else {
        std::ranges::copy(column.numbers, std::back_inserter(solved_.numbers[column.name]));
      }
    }
  }

 private:
  Solved& solved_;
};

}  // namespace

Solved solve(search::Solver& solver, runtime::Context context) {
  Solved solved;
  Collector collector(solved);
  context.observer.warn = [&](const std::string& message) { solved.warnings.push_back(message); };
  solved.outcome = solver.solve(collector, context);
  return solved;
}

Solved solve_function(ObjectiveKind function, int dimensions, const Settings& settings) {
  return solve(*minimization::make_function_solver(function, dimensions, false, settings));
}

Solved solve_faces(const pose::Faces& faces, const pose::Model& model, pose::PoseOptions options,
                   const Settings& settings) {
  const auto points = static_cast<int>(faces.coordinates.size() / faces.ids.size() / 2);
  return solve(*pose::make_pose_solver(std::make_unique<pose::FaceList>("faces", points, faces),
                                       model, options, settings));
}

pose::PoseOptions scene_camera() {
  const pose::SceneOptions scene;
  pose::PoseOptions options;
  options.camera.width = scene.width;
  options.camera.height = scene.height;
  options.camera.focal_px = Range{scene.focal, scene.focal};
  return options;
}

pose::Model five_point_face() { return pose::in_layout(pose::readers::built_in_face(), 5, ""); }

double degrees_off(const Solved& solved, std::size_t row, const Angles& truth) {
  const Rotation<double> found =
      rotation_of(solved.number("yaw_deg", row), solved.number("pitch_deg", row),
                  solved.number("roll_deg", row));
  const Rotation<double> wanted = rotation_of(truth.yaw, truth.pitch, truth.roll);
  const double trace = dot(found.x, wanted.x) + dot(found.y, wanted.y) + dot(found.z, wanted.z);
  return std::isnan(trace) ? 180 : std::acos(clamp((trace - 1) / 2, -1, 1)) / kRadiansPerDegree;
}

bool has_gpu() { return !gpu::survey().gpus.empty(); }

void OnEachDevice::SetUp() {
  if (GetParam() == DeviceKind::cuda && !has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  settings.device.kind = GetParam();
}

std::string device_name(const ::testing::TestParamInfo<DeviceKind>& info) {
  return job::to_string(info.param);
}

}  // namespace swarmfit::test
