#include "search/engine.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backends/devices.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::search {
namespace {

// A call of the back end lasts about this long. Display watchdogs end long kernels, and an
// interrupt has to wait for one.
constexpr double kSliceMs = 100;
constexpr double kFirstSliceIterations = 4096;
constexpr double kMostSliceIterations = 1 << 20;

// Philox gives unrelated streams for any two keys.
Seed seed_for(Seed seed, Uint32 restart) { return seed + 0x9E3779B97F4A7C15ULL * restart; }

Plan with_interrupt(Plan plan, const Observer& observer) {
  plan.interrupt = observer.interrupt;
  return plan;
}

// Under a budget, the polish gets at most a quarter of it.
int polish_share(const Plan& plan, int wanted) {
  if (!plan.polish) return 0;
  if (!plan.evaluations) return wanted;
  const std::int64_t spare = std::min(*plan.evaluations / 4, *plan.evaluations - plan.particles);
  return static_cast<int>(std::min<std::int64_t>(wanted, spare));
}

// What a checkpoint holds of a back end. It is the same for all, and in float64.
struct Swarms {
  backends::Backend& backend;

  void save(auto& archive) const { archive(backend.states(), backend.progress()); }
  void load(auto& archive) {
    std::vector<backends::SwarmState> states;
    std::vector<Progress<double>> progress;
    archive(states, progress);
    backend.restore(states, progress);
  }
};

}  // namespace

Engine::Engine(Plan plan, const Observer& observer, int polish_evaluations)
    : plan_(with_interrupt(std::move(plan), observer)),
      observer_(observer),
      backend_(backends::make_backend(plan_, plan_.problem.rows)),
      setup_ms_(watch_.milliseconds()),
      polish_evaluations_(polish_share(plan_, polish_evaluations)) {
  // The first slice is a guess, and a device may be far slower than the guess.
  const double work = plan_.iteration_work() * static_cast<double>(backend_->capacity());
  slice_ = std::min(kSliceMs / 1e3 / 10 * backends::work_per_second(plan_) / work,
                    kFirstSliceIterations);
  if (plan_.problem.is_black_box()) slice_ = 1;
}

bool Engine::solve(std::size_t first_row, std::vector<Effort>& efforts, const Finish& finish) {
  allot(first_row, efforts.size(), plan_.problem.rows);
  std::vector<Uint32> numbers(efforts.size());
  std::iota(numbers.begin(), numbers.end(), static_cast<Uint32>(first_row));
  return run(numbers, efforts, finish, first_row == 0);
}

void Engine::allot(std::size_t first, std::size_t count, std::size_t total) {
  first_row_ = first;
  if (!plan_.seconds) return;
  const std::size_t left = std::max(total, first + count) - first;
  const double now = watch_.milliseconds();
  // The other ranks' chunks pass in the same time.
  const double share =
      static_cast<double>(std::min(count * observer_.ranks(), left)) / static_cast<double>(left);
  deadline_ms_ = now + (*plan_.seconds * 1e3 - now) * share;
}

bool Engine::run(std::span<const Uint32> numbers, std::vector<Effort>& efforts,
                 const Finish& finish, bool traced) {
  std::vector<int> limits(efforts.size());
  int restart = 0;
  const checkpoint::Kept kept(observer_.checkpoint, "restarts", efforts.size(), restart, efforts);
  for (; restart <= plan_.restarts; ++restart) {
    if (restart > 0) observer_.offer_save();
    std::ranges::transform(efforts, limits.begin(),
                           [&](const Effort& effort) { return limit_for(effort); });
    if (std::ranges::max(limits) < 0) break;
    account(search(seed_for(plan_.seed, restart), numbers, restart, limits, traced), efforts);
    if (!plan_.abandoned()) finish(plan_.interrupted() ? 0 : polish_evaluations_);
    interrupted_ = plan_.interrupted();
    if (interrupted_ || out_of_time() || restart == plan_.restarts) break;
  }
  for (Effort& effort : efforts) {
    if (effort.settled) continue;
    if (plan_.restarts > 0 && limit_for(effort) < 0) effort.stop = Stop::evaluations;
    if (plan_.restarts > 0 && out_of_time()) effort.stop = Stop::seconds;
    if (interrupted_) effort.stop = Stop::interrupted;
  }
  rows_solved_ += efforts.size();
  return !(interrupted_ && plan_.abandoned());
}

Progress<double> Engine::search_alone(Uint32 number, int limit) {
  allot(0, 1, 1);
  const Uint32 row = 0;
  return search(seed_for(plan_.seed, number), {&row, 1}, 0, {&limit, 1}, true).front();
}

Outcome Engine::outcome() {
  Timing timing = backend_->timing();
  timing.setup_ms = setup_ms_;
  timing.total_ms = watch_.milliseconds();
  if (row_iterations_ > 0) {
    timing.per_iteration_us =
        1e3 * timing.search_ms * static_cast<double>(rows_solved_) / row_iterations_;
  }
  return {.timing = timing, .device = backend_->name(), .interrupted = interrupted_};
}

int Engine::limit_for(const Effort& effort) const {
  if (effort.settled) return -1;
  if (!plan_.evaluations) return plan_.iterations;
  const std::int64_t left = *plan_.evaluations - effort.evaluations - polish_evaluations_;
  return static_cast<int>(
      std::clamp<std::int64_t>(left / plan_.particles - 1, -1, plan_.iterations));
}

bool Engine::out_of_time() const { return plan_.seconds && watch_.milliseconds() >= deadline_ms_; }

void Engine::evaluate_black_box() {
  const std::span<const double> points = backend_->ask();
  if (points.empty()) return;
  std::vector<double> costs(points.size() / plan_.problem.form.dimensions);
  plan_.problem.black_box(points, costs);
  backend_->tell(costs);
}

std::vector<Progress<double>> Engine::search(Seed seed, std::span<const Uint32> numbers,
                                             int restart, std::span<const int> limits,
                                             bool traced) {
  std::vector<Stream> streams(numbers.size());
  std::ranges::transform(numbers, streams.begin(), [&](Uint32 row) { return Stream{seed, row}; });
  backend_->load(streams);
  backend_->start(limits);
  evaluate_black_box();
  int done = 0;
  Swarms swarms{*backend_};
  const checkpoint::Kept kept(observer_.checkpoint, "flight", seed, done, swarms);
  bool tracing = observer_.trace && traced && limits.front() >= 0;
  if (tracing) tracing = backend_->progress().front().running();

  const int longest = std::ranges::max(limits);
  while (done < longest && !plan_.interrupted() && !out_of_time()) {
    const int iterations =
        tracing ? 1 : static_cast<int>(std::clamp<double>(slice_, 1, longest - done));
    const Stopwatch watch;
    const bool asks = plan_.problem.is_black_box() && plan_.device.kind != DeviceKind::cuda;
    for (int i = 0; i < iterations; i += asks ? 1 : iterations) {
      backend_->advance(asks ? 1 : iterations);
      if (asks && backend_->ask().empty()) break;
      evaluate_black_box();
    }
    done += iterations;
    std::vector<Progress<double>> progress = backend_->progress();
    if (tracing) {
      trace(progress.front());
      tracing = progress.front().running();
    }
    if (std::ranges::none_of(progress, &Progress<double>::running)) return progress;

    const double left_ms = plan_.seconds ? deadline_ms_ - watch_.milliseconds() : kSliceMs;
    const double growth = std::min(kSliceMs, left_ms) / watch.milliseconds();
    slice_ = std::min(iterations * std::min(growth, 16.0), kMostSliceIterations);
    report(restart, done, limits.size());
    observer_.offer_save();
  }
  return backend_->progress();
}

void Engine::account(std::span<const Progress<double>> progress, std::span<Effort> efforts) {
  int longest = 1;
  for (std::size_t i = 0; i < efforts.size(); ++i) {
    const Progress<double>& swarm = progress[i];
    Effort& effort = efforts[i];
    effort.searched = swarm.limit >= 0;
    if (!effort.searched) continue;
    longest = std::max(longest, swarm.iteration);
    effort.iterations += swarm.iteration;
    effort.evaluations += (swarm.iteration + std::int64_t{1}) * plan_.particles;
    effort.stop = swarm.stop;
    if (swarm.running()) effort.stop = plan_.interrupted() ? Stop::interrupted : Stop::seconds;
    if (swarm.stop == Stop::iterations && swarm.limit < plan_.iterations) {
      effort.stop = Stop::evaluations;
    }
    effort.settled = effort.stop == Stop::target;
  }
  row_iterations_ += static_cast<double>(longest) * static_cast<double>(efforts.size());
  report(0, 0, 0);
}

void Engine::trace(const Progress<double>& first) {
  traced_best_ = std::min(traced_best_, first.leader.cost);
  observer_.trace({.iteration = ++traced_,
                   .cost = traced_best_,
                   .elapsed_ms = backend_->timing().search_ms,
                   .evaluations = (first.iteration + std::int64_t{1}) * plan_.particles,
                   .x = {}});
}

void Engine::report(int restart, int iteration, std::size_t rows) const {
  if (!observer_.progress) return;
  const double searches = restart + static_cast<double>(iteration) / std::max(plan_.iterations, 1);
  const double done = static_cast<double>(first_row_) +
                      static_cast<double>(rows) * searches / (plan_.restarts + 1.0);
  double share = done / static_cast<double>(plan_.problem.rows);
  if (plan_.seconds) share = std::max(share, watch_.milliseconds() / 1e3 / *plan_.seconds);
  observer_.progress(std::min(share, 1.0));
}

}  // namespace swarmfit::search
