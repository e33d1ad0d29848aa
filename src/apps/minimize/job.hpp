// `minimize` and `maximize` as kinds of job.
#pragma once

#include "apps/minimize/each/input.hpp"
#include "formula/problem.hpp"
#include "job/data_keys.hpp"
#include "job/kind.hpp"

namespace swarmfit::minimization {

// A formula, or one of the built-in test functions.
class MinimizeJob final : public job::JobKind {
 public:
  explicit MinimizeJob(bool maximize) { problem.maximize = maximize; }

  [[nodiscard]] std::string_view name() const override {
    return problem.maximize ? "maximize" : "minimize";
  }
  [[nodiscard]] std::string_view example() const override;
  std::vector<job::Field> keys() override;
  void check_keys(const job::Node& section) override;
  [[nodiscard]] std::unique_ptr<JobKind> defaults() const override;
  [[nodiscard]] bool is_batch() const override { return each_.is_given(); }
  [[nodiscard]] std::vector<std::filesystem::path> files() const override;
  [[nodiscard]] std::vector<job::JobIdentity::Input> memory_inputs() const override;
  bool attach(const std::string& name, const formats::MemoryArray& array) override {
    return data_.attach(name, array) || each_.attach(name, array);
  }
  std::size_t check_inputs(Settings& settings, const formats::Warn& warn) override;
  std::unique_ptr<search::Solver> open(const Settings& settings, const formats::Warn& warn,
                                       report::RunReport* report) override;
  job::BenchSubject bench_subject(const formats::Warn& warn) override;

  formula::FormulaProblem problem;
  ObjectiveKind function = ObjectiveKind::sphere;
  int dimensions = 2;

 private:
  job::NamedData data_;  // `open` loads them into the problem
  each::TableInput each_;
  // Until the section is read, the keys of both forms are accepted.
  bool may_be_formula_ = true;
  bool may_be_function_ = true;
};

}  // namespace swarmfit::minimization
