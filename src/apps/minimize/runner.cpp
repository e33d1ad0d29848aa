#include "apps/minimize/runner.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/work_sharing.hpp"

namespace swarmfit::minimization {
namespace {

using Stage = Search::Stage;

// Starting threads takes longer than a small job, so the first moments use only one.
constexpr double kMsOnOneThread = 5;
// For dealing to ranks: about the evaluations of a swarm and its polish.
constexpr double kLeastWork = 500;
constexpr double kBatchesForARank = 4;

Tally unrecorded(const Search& search) {
  return {.iterations = search.spent().iterations - search.recorded.iterations,
          .method = search.spent().evaluations() - search.recorded.evaluations()};
}

}  // namespace

// The number decides the kernel on a GPU, and so must not depend on the threads there.
std::size_t swarms_at_once(const Setup& setup) {
  const Plan& plan = setup.plan;
  const bool is_serial =
      plan.device.kind == DeviceKind::cuda ? setup.is_plain() : plan.threads == 1;
  if (is_serial || setup.objective->is_black_box) return 1;
  return std::min<std::size_t>(Schedule::kWidestRound, plan.restarts + std::size_t{1});
}

// With small batches a run ends as soon as it reaches its target or its deadline. Among ranks each
// batch is a share of what is left, so short searches travel together and the ranks end together.
std::size_t Runner::batch_size(std::span<const Search> tasks) const {
  const Plan& plan = setup_.plan;
  if (tracer_.is_close()) return 1;
  std::size_t count = swarms_at_once(setup_) == 1 ? 1 : Schedule::kWidestRound;
  if (ranks_ > 1 || (setup_.is_plain() && plan.seconds))
    count = std::min<std::size_t>(count, plan.threads);
  if (ranks_ > 1 && !plan.seconds) {
    const auto work_of = [](const Search& search) {
      return search.likely_method_work() + kLeastWork;
    };
    double left = 0;
    for (const Search& search : tasks) left += work_of(search) / kBatchesForARank;
    std::size_t fitting = 0;
    while (fitting < tasks.size() && (left -= work_of(tasks[fitting])) >= 0) ++fitting;
    count = std::max(count, std::min(fitting, Schedule::kWidestRound));
  }
  return std::min(tasks.size(), count);
}

void Runner::start(std::span<const Search> tasks) { searches_.assign(tasks.begin(), tasks.end()); }

bool Runner::can_step(Search& search) const {
  const search::Budget& budget = swarms_.budget();
  if (budget.is_out_of_time()) {
    // Only the first batch of swarms may start late, so that there is a result.
    if (search.stage() <= Stage::swarm) return !has_taken_off_;
    search.wind_down(Stop::seconds);
    if (budget.is_overdue()) search.cut_short(setup_, Stop::seconds);
  }
  return search.can_step(setup_);
}

bool Runner::advance(double slice_ms) {
  if (flying_.empty()) {
    std::vector<Search*> on_host;
    for (Search& search : searches_) {
      if (can_step(search)) (search.stage() == Stage::swarm ? flying_ : on_host).push_back(&search);
    }
    if (!flying_.empty()) {
      take_off();
    } else if (on_host.empty()) {
      return false;
    } else if (setup_.objective->is_black_box || tracer_.is_close()) {
      step_first(*on_host[0]);
    } else {
      step_on_threads(on_host, slice_ms);
    }
  } else {
    swarms_.advance(tracer_.is_close() ? 0 : slice_ms);
    look_at_swarms();
  }
  return true;
}

// Starts as many of the opening swarms as make one batch.
void Runner::take_off() {
  const auto stream_of = [&](const Search* search) { return search->swarm_stream(setup_); };
  flying_.resize(swarms_.batch_size(flying_, stream_of));
  std::vector<Stream> streams;
  std::vector<int> limits;
  auto row = swarms_.backend().staging().begin();
  for (const Search* search : flying_) {
    streams.push_back(stream_of(search));
    limits.push_back(search->swarm_limit(setup_));
    row = std::ranges::copy(setup_.objective->row(search->plan().looseness), row).out;
  }
  swarms_.start(streams, limits);
  has_taken_off_ = true;
  flown_ = std::numeric_limits<int>::max();
  look_at_swarms();
}

void Runner::look_at_swarms() {
  const Progress<double>& first = swarms_.progress()[0];
  if (tracer_.is_on() && first.iteration > std::exchange(flown_, first.iteration)) {
    if (tracer_.is_news(*flying_[0], first.leader.cost)) {
      tracer_.note(Solution::unconstrained(swarms_.backend().leader(0), first.leader.cost));
    }
    Tally more = unrecorded(*flying_[0]);
    more.iterations += first.iteration;
    more.swarm = search::swarm_evaluations(setup_.plan, first.iteration);
    tracer_.trace(more, false);
  }
  if (!swarms_.is_running()) land();
}

void Runner::land() {
  swarms_.finish();
  for (std::size_t i = 0; i < flying_.size(); ++i) {
    flying_[i]->land(setup_, swarms_.backend().leader(i), swarms_.progress()[i],
                     swarms_.budget().outside_stop());
  }
  flying_.clear();
}

void Runner::step_first(Search& search) {
  const HostPhase phase(host_ms(search));
  if (search.step(setup_) && tracer_.is_on()) trace(search, true);
}

void Runner::trace(const Search& search, bool has_iterated) {
  if (tracer_.is_news(search, search.fittest().cost)) {
    tracer_.note(search.descends() ? search.best(setup_) : search.fittest());
  }
  tracer_.trace(unrecorded(search), !has_iterated || search.plan().is_kink_polish);
}

void Runner::step_on_threads(std::span<Search* const> searches, double slice_ms) {
  const bool is_early = method_ms_ + polish_ms_ < kMsOnOneThread;
  if (is_early) slice_ms = std::min(slice_ms, kMsOnOneThread);
  const Stopwatch watch;
  std::atomic<double> busy_ms = 0;
  std::atomic<double> polishing_ms = 0;
  run_tasks(searches.size(), is_early ? 1 : setup_.plan.threads, [&](std::size_t i) {
    Search& search = *searches[i];
    const double began = i == 0 ? 0 : watch.milliseconds();
    double now = began;
    double polishing = 0;
    while (now < slice_ms && can_step(search)) {
      const bool is_polish = search.is_polishing();
      search.step(setup_);
      const double before = std::exchange(now, watch.milliseconds());
      if (is_polish) polishing += now - before;
    }
    busy_ms += now - began;
    polishing_ms += polishing;
  });
  // The threads were in different stages at once, so the time is divided as they spent it.
  const double share = busy_ms > 0 ? polishing_ms / busy_ms : 0;
  const double ms = watch.milliseconds();
  polish_ms_ += share * ms;
  method_ms_ += (1 - share) * ms;
}

Searches* Runner::finish() {
  if (!flying_.empty()) land();
  if (tracer_.is_on() && !tracer_.is_close()) {
    Tally more;
    for (const Search& search : searches_) {
      tracer_.note(search.best(setup_));
      more.iterations += unrecorded(search).iterations;
      more.method += unrecorded(search).method;
    }
    tracer_.trace(more, false);
  }
  return &searches_;
}

void Runner::add_to(Timing& timing) const {
  timing.search_ms += method_ms_;
  timing.polish_ms += polish_ms_;
}

}  // namespace swarmfit::minimization
