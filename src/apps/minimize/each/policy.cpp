#include "apps/minimize/each/policy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"

namespace swarmfit::each {

RowPolicy::RowPolicy(const Setup& setup, int threads, runtime::Context context)
    : setup_(setup),
      context_(std::move(context)),
      budget_(setup.plan),
      runner_(setup, threads, [this](Uint32 row) { return point(index_of(row)); }),
      record_size_(kScoreSize + setup.form().dimensions) {
  // Ranks take whole chunks.
  context_.communicator = nullptr;
}

void RowPolicy::for_each(std::size_t count, const auto& body) const {
  constexpr double kWorkOfARow = 300;
  const int threads = threads_for(kWorkOfARow * static_cast<double>(count), runner_.threads());
  in_parallel(count, threads, [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) body(i);
  });
}

bool RowPolicy::solve(RowRange rows, const Demands& demands, double share_of_time, bool is_trial) {
  rows_ = rows;
  demands_ = demands;
  is_trial_ = is_trial;
  rounds_ = 0;
  budget_.allot(share_of_time);
  open_.resize(rows.count);
  efforts_.resize(rows.count);
  records_.resize(rows.count * record_size_);
  for_each(rows.count, [&](std::size_t i) {
    open_[i] = {static_cast<int>(i)};
    efforts_[i] = {.is_settled = setup_.table.is_bad[rows.first + i * rows.step] != 0};
    std::fill_n(&records_[i * record_size_], kScoreSize, infinity<double>());
  });
  if (auto saved = is_trial ? std::nullopt : context_.take_resumed()) {
    efforts_ = std::move(saved->efforts);
    records_ = std::move(saved->records);
  }
  search::Driver(*this, runner_, context_, !is_trial).run();
  return !context_.observer.is_interrupted();
}

Stop RowPolicy::reason_to_stop(std::size_t i, bool is_out_of_time) const {
  // A row that keeps finding new minima gives up after so many descents, or operations.
  constexpr int kMostDescents = 50'000;
  constexpr double kMostWork = 1e10;
  const Effort& effort = efforts_[i];
  const Plan& plan = setup_.plan;
  if (effort.searches == 0) return Stop::running;
  if (setup_.rules.is_at_goal(best(i))) return Stop::target;
  if (plan.evaluations && effort.evaluations >= *plan.evaluations) return Stop::evaluations;
  if (effort.searches >= demands_.wanted(effort, setup_.rules.is_feasible(best(i)))) {
    return Stop::stall;
  }
  if (is_out_of_time) return Stop::seconds;
  const bool is_spent = effort.searches >= demands_.least &&
                        static_cast<double>(effort.evaluations) * setup_.step_work() > kMostWork;
  return is_spent || effort.searches > std::min(plan.restarts, kMostDescents) ? Stop::iterations
                                                                              : Stop::running;
}

// A small table fills a device with several tasks for each row. Their number is the same on all
// devices.
int RowPolicy::tasks_for(int descents, int done) const {
  // Early descents are independent, or nearly so. Later ones build on each other, and so gain
  // little from running side by side, as do those that follow one which reaches the goal.
  constexpr int kEarlyDescents = 64;
  constexpr std::size_t kEarlyTasksToFill = 8192;
  constexpr std::size_t kLaterTasksToFill = 64;
  const bool is_early = done + descents <= kEarlyDescents && !demands_.expects_goal;
  const std::size_t rows = is_trial_ ? rows_.count : setup_.table.rows;
  const auto width = static_cast<int>((is_early ? kEarlyTasksToFill : kLaterTasksToFill) / rows);
  return std::max(std::min({is_early ? descents : descents / kShortSeries, width, kShortSeries}),
                  1);
}

void RowPolicy::allow(OpenRow& open) const {
  const Effort& effort = efforts_[open.index];
  const Plan& plan = setup_.plan;
  const int done = effort.searches;
  const int missing = demands_.wanted(effort, setup_.rules.is_feasible(best(open.index))) - done;
  // A round at most doubles a row's descents, since it may be confirmed before it has had them all.
  const int most = std::max({done, demands_.least - done, kShortSeries - done});
  open.descents = std::clamp(missing, std::min(done / 4 + 1, most), most);
  // Under a deadline, every row is searched once before any is searched again, and so on.
  if (plan.seconds) open.descents = std::min(open.descents, std::max(done, 1));
  open.descents = std::min(open.descents - 1, plan.restarts - done) + 1;
  // One task at a time can keep to a budget exactly.
  open.tasks = plan.evaluations ? 1 : tasks_for(open.descents, done);
}

void RowPolicy::plan_round(std::vector<RowTask>& round) {
  const bool is_out_of_time = budget_.is_out_of_time();
  for_each(open_.size(), [&](std::size_t k) {
    OpenRow& open = open_[k];
    Effort& effort = efforts_[open.index];
    if (!effort.is_settled) effort.stop = reason_to_stop(open.index, is_out_of_time);
    effort.is_settled = effort.is_settled || effort.stop != Stop::running;
    open.tasks = 0;
    if (!effort.is_settled) allow(open);
  });
  std::erase_if(open_, [](const OpenRow& open) { return open.tasks == 0; });
  int places = 0;
  for (OpenRow& open : open_) open.place = std::exchange(places, places + open.tasks);
  round.resize(places);

  // Once the whole job's time is over, a row that has had no search gets a single point.
  constexpr std::int64_t kUnlimited = 1 << 30;
  const std::int64_t most = budget_.share_of_time() >= 1 ? 1 : kUnlimited;
  for_each(open_.size(), [&](std::size_t k) {
    const auto [i, descents, tasks, place] = open_[k];
    const Effort& effort = efforts_[i];
    const std::optional<std::int64_t>& budget = setup_.plan.evaluations;
    const std::int64_t left = budget ? std::min(*budget - effort.evaluations, most) : most;
    for (int task = 0; task < tasks; ++task) {
      const int from = descents * task / tasks;
      round[place + task] = {static_cast<Uint32>(rows_.first + i * rows_.step),
                             effort.planned + from, descents * (task + 1) / tasks - from,
                             static_cast<int>(left), best(i)};
    }
  });
  ++rounds_;
}

void RowPolicy::keep(std::size_t i, const RowTask& task, const RowOutcome& outcome,
                     const double* point) {
  const RowRules& rules = setup_.rules;
  Effort& effort = efforts_[i];
  const bool wins = rules.beats(outcome.best, best(i));
  if (rules.agree(outcome.best, best(i))) {
    effort.agreeing += outcome.agreeing;
  } else if (wins) {
    effort.agreeing = outcome.agreeing;
    // Small gains that each agreed with the last may add up to one that does not.
    effort.work_to_best = effort.searches + std::max(outcome.found_at, 1);
  }
  if (wins) {
    double* record = &records_[i * record_size_];
    record[0] = outcome.best.cost;
    record[1] = outcome.best.miss;
    std::copy_n(point, record_size_ - kScoreSize, record + kScoreSize);
  }
  effort.planned = task.first + outcome.descents;
  effort.searches += outcome.descents;
  effort.evaluations += outcome.evaluations;
  effort.iterations += outcome.evaluations - outcome.descents;
}

bool RowPolicy::record(std::span<const RowTask> tasks, RowResults& results) {
  for_each(tasks.size(), [&](std::size_t start) {
    // A row's tasks are adjacent, and the thread that has the first takes them all.
    const Uint32 row = tasks[start].row;
    if (start > 0 && tasks[start - 1].row == row) return;
    for (std::size_t k = start; k < tasks.size() && tasks[k].row == row; ++k) {
      keep(index_of(row), tasks[k], results.outcomes[k],
           &results.points[k * (record_size_ - kScoreSize)]);
    }
  });
  if (context_.observer.trace && !is_trial_ && tasks[0].row == 0) {
    const double cost = setup_.rules.is_feasible(best(0)) ? best(0).cost : not_a_number();
    context_.observer.trace({.iteration = efforts_[0].iterations,
                             .cost = setup_.model.stated_cost(cost),
                             .elapsed_ms = budget_.elapsed_ms(),
                             .x = {}});
  }
  // After its deadline, a first round goes on in time that later chunks would have had.
  return rounds_ > 1 && tasks[0].first > 0
             ? !budget_.is_out_of_time()
             : budget_.share_of_time() < 1 || tasks[0].evaluations == 1;
}

// Nobody knows how many rounds there will be, so each counts for half of what is left.
double RowPolicy::share_done(double share_of_round) {
  const double of_chunk = 1 - (2 - share_of_round) * std::exp2(-rounds_);
  const double done =
      static_cast<double>(rows_.first) + of_chunk * static_cast<double>(rows_.count);
  const double share = is_trial_ ? 0 : done / static_cast<double>(setup_.table.rows);
  return std::min(std::max(share, budget_.share_of_time()), 1.0);
}

checkpoint::Snapshot RowPolicy::snapshot(std::span<const RowTask> /*running*/) {
  checkpoint::Snapshot snapshot;
  snapshot.efforts = efforts_;
  snapshot.records = records_;
  return snapshot;
}

}  // namespace swarmfit::each
