// Searches the rows of a table of problems, with the particles of one team. It is a flat loop, like
// an epoch of the swarm of minima. A particle whose task is done takes the next from a queue:
//
//   queue.take()       the number of a task that nobody has taken, or one past the batch
//   queue.any(busy)    whether this team is busy, or one that has to keep in step with it
#pragma once

#include "portable/methods/hopping.hpp"
#include "portable/methods/local_search.hpp"
#include "portable/methods/rows.hpp"

namespace swarmfit::inline methods {

template <class Team, class Queue>
class RowSearch {
  using T = typename Team::Number;

 public:
  SWARMFIT_MATH RowSearch(Team& team, Queue& queue, const RowBatch& batch)
      : team_(team),
        queue_(queue),
        batch_(batch),
        search_(team, kLastDigits, batch.rules.longest_descent, batch.rules.noise) {}

  SWARMFIT_MATH void run() {
    const MeritForm form = team_.form();
    team_.share(form.columns, [&](int i) { team_.row[MeritForm::kColumns + i] = 0.0; });
    for (int lane = 0; lane < Team::kParticles; ++lane) search_.wake(lane);
    for (;;) {
      search_.each_ended([&](int lane) { go_on(lane); }, miss_ - kAim * batch_.rules.tolerance);
      if (!queue_.any(busy_ > 0)) return;
      const auto has_moved = search_.step();
      cost_ = select(has_moved, team_.results[form.cost()], cost_);
      miss_ = select(has_moved, team_.results[form.miss()], miss_);
    }
  }

 private:
  // No polish follows, so a descent that may win goes on to the last digits of its cost.
  static constexpr double kLastDigits = 1e-15;
  // It aims to meet the constraints within this share of the tolerance.
  static constexpr double kAim = 0.01;
  // A descent that only confirms the best need not come closer than this share of the margin.
  static constexpr double kShareOfMargin = 0.1;
  // So many descents start at random points, and after them every fourth. The others hop.
  static constexpr int kFreshDescents = 16;
  static constexpr int kFreshEvery = 4;
  // Most kicks are long enough to leave a basin. A few are short enough to move an integer by one,
  // or to get on at a kink.
  static constexpr float kLongestKick = 0.4F;
  static constexpr float kLogarithmOfKicks = -9;
  static constexpr int kNoTask = -1;

  struct Work {
    int task = kNoTask;
    RowOutcome outcome{};
  };

  SWARMFIT_MATH static bool is_fresh(int descent) {
    return descent < kFreshDescents || descent % kFreshEvery == 0;
  }

  SWARMFIT_MATH void go_on(int lane) {
    Work& work = works_[lane];
    if (work.task != kNoTask && !compare(lane)) {
      if (team_.is_writer()) batch_.outcomes[work.task] = work.outcome;
      work.task = kNoTask;
    }
    if (work.task != kNoTask || take(lane)) {
      propose(lane);
    } else {
      search_.rest(lane);
      --busy_;
    }
  }

  // Returns false if the task is done.
  SWARMFIT_MATH bool compare(int lane) {
    const RowRules& rules = batch_.rules;
    const RowTask& task = batch_.tasks[works_[lane].task];
    RowOutcome& outcome = works_[lane].outcome;
    const RowScore score{lane_of(cost_, lane), lane_of(miss_, lane)};
    const int vote = is_fresh(task.first + outcome.descents) ? 1 : 0;
    ++outcome.descents;
    outcome.evaluations += search_.steps(lane);

    // A descent that cannot win stops before it meets the constraints, but its merit tells where
    // it was going.
    const bool agrees =
        rules.agree(score, outcome.best) || rules.agree({search_.merit(lane), 0}, outcome.best);
    // Nor may it win by what the tolerance allows.
    const bool is_loose = score.miss > kAim * rules.tolerance && rules.is_feasible(outcome.best) &&
                          (agrees || search_.merit(lane) > outcome.best.cost);
    const bool wins = rules.beats(score, outcome.best) && !is_loose;
    if (agrees) {
      outcome.agreeing += vote;
    } else if (wins) {
      outcome.agreeing = vote;
      outcome.found_at = outcome.descents;
    }
    if (wins) {
      outcome.best = score;
      search_.write_point(lane, point_of(lane));
    }
    return outcome.descents < task.descents && outcome.evaluations < task.evaluations &&
           outcome.evaluations < rules.longest_task && !rules.is_at_goal(outcome.best);
  }

  // Returns false if no task is left.
  SWARMFIT_MATH bool take(int lane) {
    const int task = queue_.take();
    if (task >= batch_.count) return false;
    works_[lane] = {task, {batch_.tasks[task].best}};
    const int count = team_.form().columns;
    const double* columns = batch_.columns + static_cast<long long>(task) * count;
    team_.share(count,
                [&](int i) { lane_of(team_.row[MeritForm::kColumns + i], lane) = columns[i]; });
    return true;
  }

  SWARMFIT_MATH void propose(int lane) {
    const RowRules& rules = batch_.rules;
    const RowTask& task = batch_.tasks[works_[lane].task];
    const RowOutcome& outcome = works_[lane].outcome;
    const int descent = task.first + outcome.descents;
    const Array<Uint32, kQuad> words =
        draw({rules.seed, task.row}, static_cast<Uint32>(descent), 0, 0);
    const bool hops = outcome.best.is_found() && !is_fresh(descent);
    const int hop = (words[1] & 1U) == 0 ? kKick : kRedraw;
    const float reach = kLongestKick * exponential(kLogarithmOfKicks * square(uniform(words[2])));
    const Proposal<double> proposal(words, team_.form().dimensions, hops ? hop : kScatter, reach);

    const bool is_guess = descent == 0 && rules.has_start;
    const double best = outcome.best.cost;
    const double rival = rules.is_feasible(outcome.best)
                             ? best - kShareOfMargin * rules.margin(best)
                             : infinity<double>();
    const double* point = point_of(lane);
    search_.begin(lane, rival, [&](int d) {
      const double own = hops || is_guess ? point[d] : 0;
      return is_guess && is_number(own) ? own : proposal.coordinate(d, own, team_.axis(d).period);
    });
    const int left = task.evaluations - outcome.evaluations;
    search_.set_longest(lane, left < rules.longest_descent ? left : rules.longest_descent);
    lane_of(cost_, lane) = lane_of(miss_, lane) = infinity<double>();
  }

  [[nodiscard]] SWARMFIT_MATH double* point_of(int lane) const {
    return batch_.points + static_cast<long long>(works_[lane].task) * team_.form().dimensions;
  }

  Team& team_;
  Queue& queue_;
  const RowBatch& batch_;
  LocalSearch<Team> search_;
  // The score of the point that each descent has reached.
  T cost_ = infinity<double>();
  T miss_ = infinity<double>();
  Array<Work, Team::kParticles> works_;
  int busy_ = Team::kParticles;
};

}  // namespace swarmfit::inline methods
