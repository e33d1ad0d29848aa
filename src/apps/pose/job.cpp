// The inputs of a pose job, and the way from them to its solver.
#include "apps/pose/job.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/camera_file.hpp"
#include "apps/pose/readers/confidences.hpp"
#include "apps/pose/report.hpp"
#include "apps/pose/scene.hpp"
#include "apps/pose/solver.hpp"
#include "apps/refuse.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose {
namespace {

std::vector<double> numbers_of(const job::NamedData& one) {
  return one.entries.empty() ? std::vector<double>() : one.load().front().numbers;
}

Model model_of(const job::NamedData& one, const readers::ModelOptions& options) {
  const formula::Data data = one.load().front();
  if (data.shape.size() != 2 || data.shape[1] != 3) {
    refuse(data.origin, "the shape is ({}); expected x, y and z in a row for each point",
           fmt::join(data.shape, ", "));
  }
  std::vector<Point3> points(data.shape[0]);
  for (std::size_t i = 0; i < data.numbers.size(); ++i) points[i / 3].at(i % 3) = data.numbers[i];
  return readers::load_model(std::move(points), data.origin, options);
}

}  // namespace

std::string_view PoseJob::example() const {
  return
#include "embedded/configs/pose.yaml.inc"
      ;
}

std::vector<std::filesystem::path> PoseJob::files() const {
  std::vector<std::filesystem::path> paths;
  if (landmarks && !array) paths = readers::landmark_files(*landmarks);
  if (landmarks == formats::kStandardInput) paths = {"/dev/stdin"};
  if (confidence && !confidence_array) paths.push_back(*confidence);
  for (const job::NamedData* one : {&model_points, &camera_matrix, &distortion}) {
    std::ranges::copy(one->files(), std::back_inserter(paths));
  }
  if (model) paths.push_back(*model);
  if (camera_file) paths.push_back(*camera_file);
  if (const auto& list = model_options.landmarks) {
    if (const auto* file = std::get_if<std::filesystem::path>(&*list)) paths.push_back(*file);
  }
  return paths;
}

std::vector<job::JobIdentity::Input> PoseJob::memory_inputs() const {
  std::vector<job::JobIdentity::Input> inputs;
  if (array) inputs.push_back(job::array_input("pose.landmarks", *array));
  if (confidence_array) inputs.push_back(job::array_input("pose.confidence", *confidence_array));
  for (const job::NamedData* one : {&model_points, &camera_matrix, &distortion}) {
    std::ranges::copy(one->memory_inputs(), std::back_inserter(inputs));
  }
  return inputs;
}

bool PoseJob::attach(const std::string& name, const formats::MemoryArray& values) {
  if (landmarks == name) array = values;
  if (confidence == name) confidence_array = values;
  return landmarks == name || confidence == name || model_points.attach(name, values) ||
         camera_matrix.attach(name, values) || distortion.attach(name, values);
}

std::vector<std::string> PoseJob::overview_columns() const {
  return {"id",    "status", "yaw_deg",  "pitch_deg", "roll_deg", "tx_mm",
          "ty_mm", "tz_mm",  "focal_px", "cost",      "rms_px"};
}

Model PoseJob::open_model_and_camera(const formats::Warn& warn) {
  Model loaded = model ? readers::load_model(*model, model_options) : readers::built_in_face();
  if (!model_points.entries.empty()) loaded = model_of(model_points, model_options);
  if (camera_file) options.camera.calibration = readers::read_calibration(*camera_file, warn);
  if (!camera_matrix.entries.empty()) {
    options.camera.calibration = readers::make_calibration(
        numbers_of(camera_matrix), numbers_of(distortion), is_fisheye, warn);
  }
  if (format == readers::LandmarkFormat::dlib5) options.five_points = FivePoints::dlib;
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
  if (!confidence) return open_landmarks(warn);
  return readers::with_confidences(open_landmarks(warn),
                                   confidence_array
                                       ? formats::NpyFile(confidence->string(), *confidence_array)
                                       : formats::NpyFile(*confidence));
}

std::unique_ptr<LandmarkSource> PoseJob::open_landmarks(const formats::Warn& warn) const {
  if (array) return readers::open_landmarks(landmarks.value().string(), *array, warn, format);
  if (landmarks && options.live) return readers::open_live_landmarks(*landmarks, warn, format);
  if (landmarks) return readers::open_landmarks(*landmarks, warn, format);
  const Model face = readers::built_in_face();
  return std::make_unique<FaceList>("example", static_cast<int>(face.points.size()),
                                    generate_scene(face, kExampleScene).faces);
}

std::unique_ptr<search::Solver> PoseJob::open(const Settings& settings, const formats::Warn& warn,
                                              report::RunReport* report) {
  const Model loaded = open_model_and_camera(warn);
  return make_pose_solver(open_source(warn), loaded, options, settings,
                          report != nullptr ? draw_faces_into(*report) : nullptr, format);
}

tracking::LiveJob PoseJob::without_landmarks(const Settings& settings, const formats::Warn& warn) {
  Model loaded = open_model_and_camera(warn);
  return {"points", std::move(loaded), options, format, settings};
}

std::size_t PoseJob::check_inputs(Settings& settings, const formats::Warn& warn) {
  constexpr std::size_t kFacesAtOnce = 4096;
  JobKind::check_inputs(settings, warn);
  // A pipe cannot be read a second time.
  if (!landmarks || landmarks == formats::kStandardInput || std::filesystem::is_other(*landmarks))
    return 0;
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
