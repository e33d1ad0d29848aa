// `minimize` and `maximize` of a black box, as a kind of job.
#pragma once

#include <utility>

#include "apps/minimize/black_box/statement.hpp"
#include "job/data_keys.hpp"
#include "job/kind.hpp"

namespace swarmfit::black_box {

class BlackBoxJob final : public job::JobKind {
 public:
  BlackBoxJob(BlackBox box, bool maximize) {
    stated_.box = std::move(box);
    stated_.problem.maximize = maximize;
  }

  // Whether a section has a key that only a black box takes.
  static bool is_meant_by(const job::Node& section);

  [[nodiscard]] std::string_view name() const override {
    return stated_.problem.maximize ? "maximize" : "minimize";
  }
  std::vector<job::Field> keys() override;
  void check_keys(const job::Node& section) override;
  [[nodiscard]] std::unique_ptr<JobKind> defaults() const override {
    return std::make_unique<BlackBoxJob>(BlackBox(), stated_.problem.maximize);
  }
  [[nodiscard]] bool may_change(std::string_view key) const override;
  [[nodiscard]] std::vector<std::filesystem::path> files() const override { return data_.files(); }
  [[nodiscard]] std::vector<job::JobIdentity::Input> memory_inputs() const override;
  bool attach(const std::string& name, const formats::MemoryArray& array) override {
    return data_.attach(name, array);
  }
  std::unique_ptr<search::Solver> open(const Settings& settings, const formats::Warn& warn,
                                       report::RunReport* report) override;
  job::BenchSubject bench_subject(const formats::Warn& /*warn*/) override {
    throw InputError("a black box cannot be benchmarked; time `swarmfit run`");
  }

  // With its data loaded.
  [[nodiscard]] Statement statement() const;

 private:
  Statement stated_;
  job::NamedData data_;
};

}  // namespace swarmfit::black_box
