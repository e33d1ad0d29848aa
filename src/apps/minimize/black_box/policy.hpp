// The driver's policy for a black box. A task is a call, and a round is the calls that are open. It
// keeps to the budgets, and writes each reply to the history at once.
#pragma once

#include <optional>
#include <string>

#include "apps/minimize/black_box/history_file.hpp"
#include "apps/minimize/black_box/runner.hpp"
#include "apps/minimize/black_box/study.hpp"

namespace swarmfit::black_box {

class Policy final : public search::RestartPolicy<Call, Replies> {
 public:
  // The file may be null.
  Policy(const Setup& setup, Study& study, HistoryFile* file, const search::Budget& budget,
         const runtime::Context& context);

  void plan_round(std::vector<Call>& round) override;
  bool record(std::span<const Call> tasks, Replies& replies) override;
  double share_done(double share_of_round) override;
  checkpoint::Snapshot snapshot(std::span<const Call> /*running*/) override {
    return study_.snapshot();
  }

  // After the last round.
  [[nodiscard]] Stop stop();
  // The failed call that ended the run, or nothing.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  void warn_of_waste() const;

 private:
  [[nodiscard]] double calls_left() const;
  [[nodiscard]] double share_of_budget() const;
  void note_failure(const Reply& reply, bool has_returned);
  void trace();

  const Setup& setup_;
  Study& study_;
  HistoryFile* file_;
  const search::Budget& budget_;
  const runtime::Context& context_;
  std::string failure_;
  bool is_late_ = false;  // the time is up, and no call runs
  std::int64_t failures_ = 0;
  double misfits_ = 0;  // replies that do not suit the job, as long as none has
  std::int64_t traced_steps_;
  std::int64_t traced_iterations_;
  // For the share of the time that the workers have a call.
  double calls_ = 0;
  double places_ = 0;
};

}  // namespace swarmfit::black_box
