// The inputs of a pose job, and the way from them to its solver.
#include "apps/pose/job.hpp"

#include <algorithm>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/camera_file.hpp"
#include "apps/pose/report.hpp"
#include "apps/pose/scene.hpp"
#include "apps/pose/solver.hpp"

namespace swarmfit::pose {

std::string_view PoseJob::example() const {
  return
#include "embedded/configs/pose.yaml.inc"
      ;
}

std::vector<std::filesystem::path> PoseJob::files() const {
  std::vector<std::filesystem::path> paths;
  if (landmarks && !array) paths = readers::landmark_files(*landmarks);
  if (model) paths.push_back(*model);
  if (camera_file) paths.push_back(*camera_file);
  if (const auto& list = model_options.landmarks) {
    if (const auto* file = std::get_if<std::filesystem::path>(&*list)) paths.push_back(*file);
  }
  return paths;
}

std::vector<job::JobIdentity::Input> PoseJob::memory_inputs() const {
  if (!array) return {};
  return {job::array_input("pose.landmarks", *array)};
}

bool PoseJob::attach(const std::string& name, const formats::MemoryArray& values) {
  if (landmarks != name) return false;
  array = values;
  return true;
}

std::vector<std::string> PoseJob::overview_columns() const {
  return {"id",    "status", "yaw_deg",  "pitch_deg", "roll_deg", "tx_mm",
          "ty_mm", "tz_mm",  "focal_px", "cost",      "rms_px"};
}

Model PoseJob::open_model_and_camera(const formats::Warn& warn) {
  Model loaded = model ? readers::load_model(*model, model_options) : readers::built_in_face();
  if (camera_file) options.camera.calibration = readers::read_calibration(*camera_file);
  if (model && readers::is_mesh(*model)) {
    if (!model_options.units) {
      warn(model->string() + ": assuming millimetres; pose.model.units takes mm, cm, m or in");
    }
    model_options.units = model_options.units.value_or(readers::Units::mm);
    model_options.axes = model_options.axes.value_or(readers::Axes::y_up);
  }
  return loaded;
}

std::unique_ptr<LandmarkSource> PoseJob::open_source(const formats::Warn& warn) const {
  if (array) return readers::open_landmarks(landmarks.value().string(), *array, warn, format);
  if (landmarks) return readers::open_landmarks(*landmarks, warn, format);
  const Model face = readers::built_in_face();
  return std::make_unique<FaceList>("example", static_cast<int>(face.points.size()),
                                    generate_scene(face, kExampleScene).faces);
}

std::unique_ptr<search::Solver> PoseJob::open(const Settings& settings, const formats::Warn& warn,
                                              report::RunReport* report) {
  const Model loaded = open_model_and_camera(warn);
  return make_pose_solver(open_source(warn), loaded, options, settings,
                          report != nullptr ? draw_faces_into(*report) : nullptr);
}

std::size_t PoseJob::check_inputs(Settings& settings, const formats::Warn& warn) {
  constexpr std::size_t kFacesAtOnce = 4096;
  JobKind::check_inputs(settings, warn);
  // A pipe cannot be read a second time.
  if (!landmarks || std::filesystem::is_other(*landmarks)) return 0;
  const std::unique_ptr<LandmarkSource> source = open_source(warn);
  std::size_t broken = 0;
  Faces faces;
  do {
    source->read(kFacesAtOnce, faces);
    broken += std::ranges::count(faces.broken, 1);
  } while (!faces.ids.empty());
  return broken;
}

}  // namespace swarmfit::pose
