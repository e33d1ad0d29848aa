// The driver's policy for a formula's front. A task is one descent, from a point that the swarm has
// proposed toward its aim, and a round is one of the swarm's.
#pragma once

#include <deque>

#include "apps/minimize/front/runner.hpp"
#include "search/budget.hpp"

namespace swarmfit::front {

class Policy final : public search::RestartPolicy<Task, Landings> {
 public:
  Policy(const Setup& setup, const search::Budget& budget, const runtime::Observer& observer);

  // False if the search must start again from the saved points, because the method has changed.
  bool resume(checkpoint::Snapshot saved);

  void plan_round(std::vector<Task>& round) override;
  bool record(std::span<const Task> tasks, Landings& landings) override;
  double share_done(double share_of_round) override;
  checkpoint::Snapshot snapshot(std::span<const Task> running) override;

  [[nodiscard]] const pareto::FrontSwarm& swarm() const { return swarm_; }

 private:
  [[nodiscard]] double share_of_stall() const;
  void open_round();
  void trace() const;

  const Setup& setup_;
  const search::Budget& budget_;
  const runtime::Observer& observer_;
  pareto::FrontSwarm swarm_;
  std::deque<Task> open_;  // of this round
  std::int64_t evaluations_ = 0;
  double share_done_ = 0;
};

}  // namespace swarmfit::front
