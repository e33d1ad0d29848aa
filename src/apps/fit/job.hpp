// `fit` as a kind of job: a formula's parameters for each of many curves.
#pragma once

#include "apps/fit/options.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "job/kind.hpp"

namespace swarmfit::fit {

class FitJob final : public job::JobKind {
 public:
  [[nodiscard]] std::string_view name() const override { return "fit"; }
  [[nodiscard]] std::string_view example() const override;
  [[nodiscard]] bool is_batch() const override { return true; }
  [[nodiscard]] bool has_curves() const override { return true; }

  std::vector<job::Field> keys() override;
  void check_keys(const job::Node& section) override;
  [[nodiscard]] std::unique_ptr<JobKind> defaults() const override {
    return std::make_unique<FitJob>();
  }

  [[nodiscard]] std::vector<std::filesystem::path> files() const override;
  [[nodiscard]] std::vector<job::JobIdentity::Input> memory_inputs() const override;
  bool attach(const std::string& name, const formats::MemoryArray& values) override;

  std::unique_ptr<search::Solver> open(const Settings& settings, const formats::Warn& warn,
                                       report::RunReport* report) override;
  std::size_t check_inputs(Settings& settings, const formats::Warn& warn) override;
  job::BenchSubject bench_subject(const formats::Warn& warn) override;

  [[nodiscard]] std::unique_ptr<CurveSource> open_source(const formats::Warn& warn) const;

  readers::CurveData data;
  FitOptions options;
};

}  // namespace swarmfit::fit
