// One search for a minimum, which is both the driver's task and its result. It opens with a
// particle swarm on the back end, may go on with a method on the host, and ends with the polish. It
// is plain state, so it can pause at the end of a round and go on in the next, on any thread or
// rank.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "apps/minimize/incumbent.hpp"
#include "apps/minimize/methods.hpp"
#include "apps/minimize/polish.hpp"
#include "apps/minimize/setup.hpp"
#include "checkpoint/records.hpp"

namespace swarmfit::minimization {

inline constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max() / 2;

// What a search is to do. It is fixed when the search is planned.
struct SearchPlan {
  Uint32 number = 0;  // it picks the draws
  int swarm_iterations = 0;
  double looseness = 0;  // see Objective::row
  int method = kNoMethod;
  int population = 0;
  std::int64_t method_iterations = kUnlimited;
  double likely_method_evaluations = 0;
  std::int64_t most_evaluations = kUnlimited;  // before its polish, whatever the budget
  int method_batch = 0;
  double method_price = 1;  // the work of one of its evaluations
  GradientOffer gradient{};
  bool by_magnitude = false;
  // It has no swarm, and runs CMA-ES from the best point, where a gradient may have stalled.
  bool is_kink_polish = false;

  void serialize(auto& archive) {
    archive(number, swarm_iterations, looseness, method, population, method_iterations,
            likely_method_evaluations, most_evaluations, method_batch, method_price, gradient,
            by_magnitude, is_kink_polish);
  }
};

// The counts of a search's evaluations that it must not pass. Each round sets them anew.
struct Allowance {
  std::int64_t pause = kUnlimited;
  std::int64_t before_polish = kUnlimited;
  std::int64_t total = kUnlimited;

  void serialize(auto& archive) { archive(pause, before_polish, total); }
};

struct Tally {
  std::int64_t iterations = 0;
  std::int64_t swarm = 0;  // this and the next two are evaluations
  std::int64_t method = 0;
  std::int64_t polish = 0;

  [[nodiscard]] std::int64_t evaluations() const { return swarm + method + polish; }
  void serialize(auto& archive) { archive(iterations, swarm, method, polish); }
};

class Search {
 public:
  // A black box's first search begins with the user's guess, since the budget might end later.
  enum class Stage : std::uint8_t { guess, swarm, method, polish, done };

  Search() = default;
  Search(const Setup& setup, const SearchPlan& plan);
  // The polish of kinks at x.
  Search(const Setup& setup, const SearchPlan& plan, const std::vector<double>& x);
  // What is left of a search whose inner state is lost: the polish of its best points.
  Search(Uint32 number, checkpoint::Lead lead);

  [[nodiscard]] const SearchPlan& plan() const { return plan_; }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const Tally& spent() const { return spent_; }
  // What ended its swarm or its method.
  [[nodiscard]] Stop stop() const { return stop_; }
  [[nodiscard]] double swarm_fitness() const { return swarm_fitness_; }
  // If so, the cost of its fittest point is only near the true one.
  [[nodiscard]] bool descends() const { return plan_.gradient.work > 0; }
  [[nodiscard]] bool is_polishing() const {
    return stage_ == Stage::polish || plan_.is_kink_polish;
  }
  // Whether it has tried every point of the problem.
  [[nodiscard]] bool is_exhaustive() const { return is_exhaustive_; }
  [[nodiscard]] bool alternates() const;
  // The evaluations that its method is likely to take from now on.
  [[nodiscard]] double likely_method_rest() const;
  [[nodiscard]] double likely_method_work() const {
    return plan_.method_price * likely_method_rest();
  }
  // The best that the swarm and the method have seen, with its fitness as its cost.
  [[nodiscard]] const Solution& fittest() const { return fittest_; }
  [[nodiscard]] Solution best(const Setup& setup) const;
  [[nodiscard]] checkpoint::Lead lead(const Setup& setup) const;

  // The opening swarm flies on the runner's back end.
  [[nodiscard]] Stream swarm_stream(const Setup& setup) const;
  [[nodiscard]] int swarm_limit(const Setup& setup) const;
  void land(const Setup& setup, std::vector<double> leader, const Progress<double>& swarm,
            Stop outside);

  // Moves on from stages that are over. Returns false if the search is done, or must pause.
  bool can_step(const Setup& setup);
  // One batch of evaluations on the host. Returns true if that ended an iteration of the method.
  bool step(const Setup& setup);

  // The first leaves only the polish to do, and the second ends the search at once.
  void wind_down(Stop reason);
  void cut_short(const Setup& setup, Stop reason);

  // These belong to the policy.
  Allowance allowance;
  Incumbent incumbent;
  Tally recorded;      // the part of `spent` that is in the problem's effort
  double charged = 0;  // the work that the schedule has set aside for it

  void serialize(auto& archive) {
    archive(allowance, incumbent, recorded, charged, plan_, stage_, spent_, stop_, swarm_fitness_,
            guess_, fittest_, best_, method_, has_method_ahead_, method_runs_,
            fitness_before_method_, unpolished_, polish_, is_exhaustive_);
  }

 private:
  [[nodiscard]] const Frame& frame(const Setup& setup) const {
    return plan_.by_magnitude ? setup.magnitude_frame : setup.even_frame;
  }
  [[nodiscard]] Stop reason_to_end_method(const Setup& setup) const;
  [[nodiscard]] int method_batch_size() const;

  // The two halves of a step that evaluates points.
  std::span<const double> ask(const Setup& setup);
  bool tell(const Setup& setup, std::span<const double> costs);
  void begin_method(const Setup& setup, const std::vector<double>& x);
  void run_epochs(const Setup& setup, MinimaSwarm& swarm);
  void count_iteration();
  void end_method(Stop reason);
  void end_polish(const Setup& setup);
  void end();

  SearchPlan plan_;
  Stage stage_ = Stage::swarm;
  Tally spent_;
  Stop stop_ = Stop::running;
  double swarm_fitness_ = infinity<double>();
  Solution guess_;
  Solution fittest_;
  Solution best_;  // of the polishes that have ended

  Methods::State method_;
  bool has_method_ahead_ = false;
  bool is_exhaustive_ = false;
  int method_runs_ = 0;
  double fitness_before_method_ = 0;
  std::vector<Solution> unpolished_;  // from the last to the first
  std::optional<Polish> polish_;

  // They last only from `ask` to `tell`.
  std::span<const double> asked_;
  std::vector<double> points_;
  std::vector<double> fitness_;
};

}  // namespace swarmfit::minimization
