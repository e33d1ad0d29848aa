// Runs a job in memory, whole or as its bare swarms, and keeps only its costs and timings.
#include "bench/workload.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "search/batch_policy.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kKeptCosts = 4096;

void keep_cost(double cost, std::vector<double>& costs) {
  if (costs.size() < kKeptCosts) costs.push_back(std::isfinite(cost) ? cost : infinity<double>());
}

class CostSink final : public ResultSink {
 public:
  CostSink(double sign, std::vector<double>& costs) : sign_(sign), costs_(costs) {}

  void begin(const Table& /*no_rows*/) override {}
  void write(const Table& block) override {
    for (const double cost : block.numbers("cost")) keep_cost(sign_ * cost, costs_);
  }

 private:
  double sign_;
  std::vector<double>& costs_;
};

// The swarms and their restarts without a polish, on sample rows that repeat.
class BareSwarms final : public search::BatchPolicy {
 public:
  BareSwarms(const Plan& plan, std::span<const double> rows, const runtime::Context& context)
      : BatchPolicy(runner_, context, 1, 0),
        rows_(rows),
        runner_(plan, context.observer,
                {.pack = std::bind_front(&BareSwarms::pack, this), .polish_evaluations = {}}) {}

  std::size_t capacity() { return runner_.swarms().backend().capacity(); }

 private:
  void pack(std::span<const search::SwarmTask> tasks, std::span<double> packed) const {
    const std::size_t size = packed.size() / tasks.size();
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      std::copy_n(&rows_[tasks[i].problem * size % rows_.size()], size, &packed[i * size]);
    }
  }

  void keep(std::size_t row, const Progress<double>& swarm,
            std::span<const double> /*record*/) override {
    best(row)[0] = std::fmin(best(row)[0], swarm.leader.cost);
  }

  std::span<const double> rows_;
  search::SwarmRunner runner_;
};

}  // namespace

Workload::Workload(job::Job job, const runtime::Observer& observer)
    : job_(std::move(job)), subject_(job_.kind->bench_subject(observer.warn)) {
  context_.observer.interrupt = observer.interrupt;
  Settings& settings = job_.settings;
  if (std::exchange(settings.stop.seconds, std::nullopt) && observer.warn) {
    observer.warn("stop.seconds is ignored, since it would give every device the same time");
  }
  // Resolving `auto` could wake the GPU's driver, and that belongs to the cold run.
  const Device wanted = std::exchange(settings.device, {DeviceKind::cpu, 0});
  const SwarmSettings sized = make_solver({settings, rows()})->settings().swarm;
  if (!sized.particles || !sized.iterations || !sized.restarts) {
    settings.swarm.strategy = Strategy::plain;
    if (observer.warn) {
      observer.warn("timing `strategy: plain`, since `auto` would give each device other work");
    }
  }
  settings = make_solver({settings, rows()})->settings();
  settings.device = wanted;
}

Plan Workload::plan(const Request& request) const {
  stop_if_interrupted();
  return make_solver(request)->plan();
}

Trial Workload::solve(const Request& request) const {
  const std::unique_ptr<search::Solver> solver = make_solver(request);
  Trial trial;
  CostSink sink(sign(), trial.costs);
  const Stopwatch watch;
  const search::Outcome outcome = solver->solve(sink, context_);
  trial.timing = outcome.timing;
  trial.timing.total_ms = watch.milliseconds();
  stop_if_interrupted();
  trial.device = outcome.device;
  if (trial.timing.per_iteration_us > 0) {
    trial.iterations = 1e3 * trial.timing.search_ms / trial.timing.per_iteration_us;
  }
  return trial;
}

Trial Workload::search(const Request& request) const {
  Plan alone = plan(request);
  // A fit's restarts are a limit that few curves come near.
  if (alone.problem.polish && alone.problem.formula.program) alone.restarts = 0;
  const std::vector<double> rows = sample_rows(request);
  BareSwarms swarms(alone, rows, context_);
  Trial trial;
  for (std::size_t first = 0; first < request.rows; first += swarms.capacity()) {
    const std::size_t count = std::min(swarms.capacity(), request.rows - first);
    swarms.solve(first, count, request.rows);
    stop_if_interrupted();
    for (std::size_t row = 0; row < count; ++row) {
      keep_cost(swarms.best(row)[0], trial.costs);
      trial.iterations += static_cast<double>(swarms.effort(row).iterations);
      trial.reached += swarms.effort(row).stop == Stop::target ? 1 : 0;
    }
  }
  trial.iterations /= static_cast<double>(request.rows);
  trial.reached /= static_cast<double>(request.rows);
  const search::Outcome outcome = swarms.outcome();
  trial.timing = outcome.timing;
  trial.device = outcome.device;
  return trial;
}

std::vector<double> Workload::sample_rows(const Request& request) const {
  return make_solver(request)->sample_rows(kKeptCosts);
}

std::unique_ptr<search::Solver> Workload::make_solver(const Request& request) const {
  return subject_.make_solver(request.settings, request.rows);
}

void Workload::stop_if_interrupted() const {
  if (context_.observer.is_interrupted()) throw Interrupted();
}

}  // namespace swarmfit::bench
