// `pose` as a kind of job: the pose of a head or another model, for each set of landmarks.
#pragma once

#include <optional>

#include "apps/pose/options.hpp"
#include "apps/pose/readers/landmark_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "job/kind.hpp"

namespace swarmfit::pose {

class PoseJob final : public job::JobKind {
 public:
  [[nodiscard]] std::string_view name() const override { return "pose"; }
  [[nodiscard]] std::string_view example() const override;
  [[nodiscard]] bool is_batch() const override { return true; }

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

  std::optional<std::filesystem::path> landmarks;  // empty: the built-in example
  std::optional<formats::MemoryArray> array;       // in place of that file, which is then its name
  std::optional<std::filesystem::path> model;      // empty: the built-in face
  readers::ModelOptions model_options;
  std::optional<std::filesystem::path> camera_file;
  PoseOptions options;
  readers::LandmarkFormat format = readers::LandmarkFormat::automatic;

 private:
  // Reads the model and the calibration, and fills in the defaults of a mesh.
  Model open_model_and_camera(const formats::Warn& warn);
  [[nodiscard]] std::unique_ptr<LandmarkSource> open_source(const formats::Warn& warn) const;
};

}  // namespace swarmfit::pose
