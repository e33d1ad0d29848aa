// The restart policy for a minimum. It fills each round with the searches that the schedule
// proposes, gives each an allowance of evaluations, and keeps the best point. A search that needs
// more than its allowance pauses, so no round waits long for one, and no budget is overrun.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "apps/minimize/schedule.hpp"
#include "problem/doubt.hpp"
#include "search/budget.hpp"
#include "search/driver.hpp"

namespace swarmfit::minimization {

using Searches = std::vector<Search>;

class Policy final : public search::RestartPolicy<Search, Searches> {
 public:
  Policy(const Setup& setup, const search::Budget& budget);

  [[nodiscard]] const Solution& best() const { return best_; }
  [[nodiscard]] const Effort& effort() const { return effort_; }

  void plan_round(Searches& round) override;
  bool record(std::span<const Search> tasks, Searches& results) override;
  double share_done(double share_of_round) override;
  // After the last round: takes what unfinished searches have found, and says why the run ended.
  void conclude();
  // After that, if a feasible point was found.
  [[nodiscard]] Doubt doubt() const;

  checkpoint::Snapshot snapshot(std::span<const Search> running) override;
  // It takes away the flights that cannot go on. Returns false if searches in flight must start
  // again from their best points, because the methods have changed.
  bool resume(checkpoint::Snapshot& saved);

 private:
  [[nodiscard]] bool has_reached_target() const;
  [[nodiscard]] bool must_end() const;
  [[nodiscard]] Stop reason_to_end() const;
  [[nodiscard]] std::int64_t evaluations_before_polish() const;

  struct Round {
    RoundSize size;
    std::int64_t room;  // the evaluations that no allowance has yet
    double work = 0;
    bool is_closed = false;
  };

  double fill_round();
  bool admit(Search& search, Round& round);
  void take(Search search);
  void note_scale(double fitness);
  void restart_from(checkpoint::Lead lead);

  const Setup& setup_;
  const search::Budget& budget_;
  Schedule schedule_;
  Effort effort_;
  Solution best_;
  Incumbent incumbent_;
  std::deque<Search> unrecorded_;  // of the present round, in its order
  std::deque<Search> paused_;
  bool may_rest_on_kink_ = false;    // no other search has confirmed the best point
  bool has_seen_cmaes_end_ = false;  // since the last round was planned
  int confirming_ = 0;               // searches that came close to the best cost
  Range round_shares_;               // of the run, at the start and at the end of the round
  double share_done_ = 0;
};

}  // namespace swarmfit::minimization
