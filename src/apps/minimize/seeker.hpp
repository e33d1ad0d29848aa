// One search for a point: a textbook swarm, what follows it on the host, and the polish.
#pragma once

#include <cstdint>
#include <vector>

#include "apps/minimize/schedule.hpp"
#include "search/engine.hpp"

namespace swarmfit::minimization {

// All that a search's result depends on, so any rank can do it, and before its turn.
struct Errand {
  Search search;
  double looseness = 0;  // see Landscape::row
  Yardstick yardstick;
  std::int64_t spent = 0;  // evaluations before it, which matter only near the end of a budget

  void serialize(auto& archive) { archive(search, looseness, yardstick, spent); }
};

struct Finding {
  Point point;
  double leader_rank = 0;  // of the textbook swarm
  std::int64_t textbook_evaluations = 0;
  std::int64_t evaluations = 0;
  std::int64_t iterations = 0;
  Stop stop = Stop::running;  // what ended its swarms

  void serialize(auto& archive) {
    archive(point, leader_rank, textbook_evaluations, evaluations, iterations, stop);
  }
};

class Seeker {
 public:
  Seeker(const Landscape& landscape, const Plan& plan, const Schedule& schedule,
         const search::Observer& observer);

  Meter& meter() { return meter_; }

  // Some of a budget is kept back for the last polish.
  [[nodiscard]] std::int64_t left_for_swarms(std::int64_t spent) const;
  // Whether the finding of an errand that was run ahead is also that of the `wanted` one.
  [[nodiscard]] bool serves(const Errand& run, const Finding& finding, const Errand& wanted) const;

  Finding search(const Errand& errand);
  // A small shaped swarm that starts on x, where a gradient may have stalled at a kink. Of the
  // errand's search it takes the number and the particles. The point is empty if it could not fly.
  Finding polish_kinks(const Errand& errand, const std::vector<double>& x);

  // Of this process's own work.
  search::Outcome outcome(std::int64_t iterations);

 private:
  [[nodiscard]] std::int64_t most_for_a_polish() const;
  [[nodiscard]] std::int64_t polish_allowance() const;
  [[nodiscard]] search::Observer relay();

  void begin(const Errand& errand);
  [[nodiscard]] std::vector<double> start_or(std::vector<double> x) const;
  Found cost_start();
  Found fly_textbook(const Errand& errand, Finding& finding);
  Probe make_probe(const Errand& errand, std::int64_t iterations, bool is_polish);
  Found follow_shape(const Errand& errand, Probe& probe, const Found& leader);
  Point follow_coordinates(const Errand& errand, Probe& probe, const Found& leader);
  Point settle(const Errand& errand, const Found& found);

  const Landscape& landscape_;
  const Plan& plan_;
  const Schedule& schedule_;
  checkpoint::Checkpoint* checkpoint_;
  Meter meter_;
  search::Observer relay_;
  search::Engine engine_;
  double host_search_ms_ = 0;
  double polish_ms_ = 0;
};

}  // namespace swarmfit::minimization
