#include "search/batch_policy.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"

namespace swarmfit::search {
namespace {

// The list of a round stays small, however many restarts a job asks for.
constexpr std::size_t kMostTasksInARound = 1 << 20;
// Roughly the arithmetic operations in judging one search.
constexpr double kWorkToJudge = 1000;

}  // namespace

BatchPolicy::BatchPolicy(SwarmRunner& runner, runtime::Context context, std::size_t record_size,
                         int polish_evaluations, bool shares_searches)
    : runner_(runner),
      context_(std::move(context)),
      chunks_at_once_(context_.ranks()),
      record_size_(record_size),
      polish_evaluations_(polish_evaluations) {
  if (!shares_searches) context_.communicator = nullptr;
}

void BatchPolicy::for_each(std::size_t count, const auto& body) const {
  const int threads = threads_for(kWorkToJudge * static_cast<double>(count), plan().threads);
  in_parallel(count, threads, [&](std::size_t from, std::size_t to) {
    for (std::size_t i = from; i < to; ++i) body(i);
  });
}

bool BatchPolicy::solve(std::size_t first, std::size_t count, std::size_t total, bool is_saved) {
  first_ = first;
  total_ = std::max(total, first + count);
  problems_ += count;
  const auto left = static_cast<double>(total_ - first);
  runner_.swarms().budget().allot(
      std::min(static_cast<double>(count * chunks_at_once_) / left, 1.0));
  rounds_ = 0;
  open_.resize(count);
  efforts_.resize(count);
  bests_.resize(count * record_size_);
  for_each(count, [&](std::size_t row) {
    open_[row] = {static_cast<int>(row)};
    efforts_[row] = {};
    best(row)[0] = not_a_number();
  });
  runner_.swarms().expect({});
  if (std::optional<checkpoint::Snapshot> saved =
          is_saved ? context_.take_resumed() : std::nullopt) {
    efforts_ = std::move(saved->efforts);
    // An earlier release saved shorter records.
    const std::size_t size = saved->records.size() / count;
    std::ranges::fill(bests_, not_a_number());
    for (std::size_t row = 0; row < count; ++row) {
      std::copy_n(&saved->records[row * size], size, best(row).begin());
    }
    runner_.swarms().expect(std::move(saved->flights));
  }
  Driver(*this, runner_, context_, is_saved).run();
  return !plan().abandoned();
}

bool BatchPolicy::solve_again(std::span<const int> rows) {
  open_.clear();
  for (const int row : rows) {
    open_.push_back({row});
    efforts_[row] = {};
    best(row)[0] = not_a_number();
  }
  is_traced_ = false;
  Driver(*this, runner_, context_, false).run();
  return !plan().abandoned();
}

int BatchPolicy::limit_after(std::int64_t evaluations) const {
  if (!plan().evaluations) return plan().iterations;
  const std::int64_t left = *plan().evaluations - evaluations - polish_evaluations_;
  return affordable_iterations(plan(), left, plan().iterations);
}

int BatchPolicy::more_searches(std::size_t row) {
  const Effort& spent = efforts_[row];
  const bool is_done = spent.stop == Stop::target || spent.searches > plan().restarts ||
                       limit_after(spent.evaluations) < 0;
  return is_done ? 0 : 1;
}

SwarmTask BatchPolicy::task(std::size_t row, int number) const {
  return {.problem = first_ + row,
          .stream = restart_stream(plan().seed, first_ + row, number),
          .limit = limit_after(efforts_[row].evaluations),
          .is_traced = is_traced_ && first_ + row == 0};
}

void BatchPolicy::plan_round(std::vector<SwarmTask>& round) {
  if (rounds_ > 0 && runner_.swarms().budget().is_out_of_time()) return;
  for_each(open_.size(), [&](std::size_t i) {
    Effort& effort = efforts_[open_[i].row];
    if (effort.searches == effort.planned && !effort.is_settled) {
      effort.planned += more_searches(open_[i].row);
    }
    // Under a deadline, every problem is searched once before any is searched again.
    open_[i].tasks = plan().seconds && effort.searches == 0 ? std::min(effort.planned, 1)
                                                            : effort.planned - effort.searches;
  });
  std::erase_if(open_, [](const OpenRow& open) { return open.tasks == 0; });
  if (open_.empty()) return;

  // A deadline is checked between rounds, so a round is then about one batch.
  const std::size_t at_once = runner_.swarms().backend().capacity() * context_.ranks();
  const auto most =
      static_cast<int>((plan().seconds ? at_once : kMostTasksInARound) / open_.size() + 1);
  int places = 0;
  for (OpenRow& open : open_) {
    open.tasks = std::min(open.tasks, most);
    open.place = std::exchange(places, places + open.tasks);
  }
  round.resize(places);
  for_each(open_.size(), [&](std::size_t i) {
    const auto [row, tasks, place] = open_[i];
    for (int k = 0; k < tasks; ++k) {
      round[place + k] = task(row, efforts_[row].searches + k);
      round[place + k].row = row;
    }
  });
  ++rounds_;
}

bool BatchPolicy::record(std::span<const SwarmTask> tasks, SwarmResults& results) {
  const std::size_t size = results.records.size() / tasks.size();
  for_each(tasks.size(), [&](std::size_t start) {
    // A row's searches are adjacent, and the thread that has the first takes them all.
    const int row = tasks[start].row;
    if (start > 0 && tasks[start - 1].row == row) return;
    Effort& effort = efforts_[row];
    for (std::size_t i = start; i < tasks.size() && tasks[i].row == row; ++i) {
      const Progress<double>& swarm = results.progress[i];
      ++effort.searches;
      effort.is_settled = swarm.limit < 0;
      if (effort.is_settled) continue;
      effort.iterations += swarm.iteration;
      effort.evaluations += swarm_evaluations(plan(), swarm.iteration);
      effort.stop = swarm.stop;
      keep(row, swarm, results.records.subspan(i * size, size));
    }
  });
  return true;
}

double BatchPolicy::share_done(double share_of_round) {
  // A fit's restarts are a limit that few curves come near, so this is only a lower bound.
  const double of_chunk = std::min((rounds_ - 1 + share_of_round) / (plan().restarts + 1.0), 1.0);
  const double done = static_cast<double>(first_) + of_chunk * static_cast<double>(count());
  const double share = done / static_cast<double>(total_);
  return std::min(std::max(share, runner_.swarms().budget().share_of_time()), 1.0);
}

checkpoint::Snapshot BatchPolicy::snapshot(std::span<const SwarmTask> /*running*/) {
  checkpoint::Snapshot snapshot;
  snapshot.efforts = efforts_;
  snapshot.records = bests_;
  return snapshot;
}

}  // namespace swarmfit::search
