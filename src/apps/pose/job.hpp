// `pose` as a kind of job: the pose of a head or another model, for each set of landmarks.
#pragma once

#include <optional>

#include "apps/pose/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "apps/pose/tracking/live.hpp"
#include "job/data_keys.hpp"
#include "job/kind.hpp"

namespace swarmfit::pose {

class PoseJob final : public job::JobKind {
 public:
  [[nodiscard]] std::string_view name() const override { return "pose"; }
  [[nodiscard]] std::string_view example() const override;
  [[nodiscard]] bool is_batch() const override { return true; }

  [[nodiscard]] bool is_live() const override { return options.live; }

  std::vector<job::Field> keys() override;
  void check_keys(const job::Node& section) override;
  [[nodiscard]] std::unique_ptr<JobKind> defaults() const override {
    return std::make_unique<PoseJob>();
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const override;
  [[nodiscard]] std::vector<job::JobIdentity::Input> memory_inputs() const override;
  bool attach(const std::string& name, const formats::MemoryArray& values) override;

  std::unique_ptr<search::Solver> open(const Settings& settings, const formats::Warn& warn,
                                       report::RunReport* report) override;
  std::size_t check_inputs(Settings& settings, const formats::Warn& warn) override;
  job::BenchSubject bench_subject(const formats::Warn& warn) override;

  [[nodiscard]] std::vector<std::string> overview_columns() const override;

  // Reads the model and the camera, for a caller that brings the landmarks itself.
  tracking::LiveJob without_landmarks(const Settings& settings, const formats::Warn& warn);

  std::optional<std::filesystem::path> landmarks;  // empty: the built-in example
  std::optional<formats::MemoryArray> array;       // in place of that file, which is then its name
  std::optional<std::filesystem::path> confidence;
  std::optional<formats::MemoryArray> confidence_array;  // likewise
  std::optional<std::filesystem::path> model;            // empty: the built-in face
  job::NamedData model_points;                           // in its place
  readers::ModelOptions model_options;
  std::optional<std::filesystem::path> camera_file;
  job::NamedData camera_matrix;  // these three in its place
  job::NamedData distortion;
  std::optional<bool> is_fisheye;
  PoseOptions options;
  readers::LandmarkFormat format = readers::LandmarkFormat::automatic;

 private:
  // Reads the model and the calibration, and fills in the defaults of a mesh.
  Model open_model_and_camera(const formats::Warn& warn);
  [[nodiscard]] std::unique_ptr<LandmarkSource> open_source(const formats::Warn& warn) const;
  // Without the confidences that come apart.
  [[nodiscard]] std::unique_ptr<LandmarkSource> open_landmarks(const formats::Warn& warn) const;
};

}  // namespace swarmfit::pose
