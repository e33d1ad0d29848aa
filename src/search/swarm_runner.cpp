#include "search/swarm_runner.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace swarmfit::search {

std::size_t SwarmRunner::batch_size(std::span<const SwarmTask> tasks) const {
  return swarms_.batch_size(tasks, &SwarmTask::stream);
}

void SwarmRunner::start(std::span<const SwarmTask> tasks) {
  tasks_ = tasks;
  streams_.resize(tasks.size());
  limits_.resize(tasks.size());
  const Plan& plan = swarms_.plan();
  const std::size_t size = plan.problem.form.row_size();
  const std::span<double> rows = swarms_.backend().staging();
  const double work = work_.work_to_pack * static_cast<double>(tasks.size());
  in_parallel(tasks.size(), threads_for(work, plan.threads),
              [&](std::size_t first, std::size_t last) {
                for (std::size_t i = first; i < last; ++i) {
                  streams_[i] = tasks[i].stream;
                  limits_[i] = tasks[i].limit;
                }
                const std::size_t count = last - first;
                work_.pack(tasks.subspan(first, count), rows.subspan(first * size, count * size),
                           std::span(limits_).subspan(first, count));
              });
  swarms_.start(streams_, limits_);
}

bool SwarmRunner::advance(double slice_ms) {
  const bool traces = observer_.trace && tasks_[0].is_traced && swarms_.progress()[0].running() &&
                      swarms_.is_running();
  swarms_.advance(traces ? 0 : slice_ms);
  if (traces) {
    const Progress<double>& first = swarms_.progress()[0];
    ++traced_.iteration;
    traced_.cost = std::min(traced_.cost, first.leader.cost);
    traced_.elapsed_ms = swarms_.backend().timing().search_ms;
    traced_.evaluations = swarm_evaluations(swarms_.plan(), first.iteration);
    observer_.trace(traced_);
  }
  return swarms_.is_running();
}

SwarmResults* SwarmRunner::finish() {
  const Plan& plan = swarms_.plan();
  swarms_.finish();
  results_.progress = swarms_.progress();
  if (work_.polish_evaluations && !plan.abandoned()) {
    results_.records = swarms_.backend().polish(plan.interrupted() ? 0 : *work_.polish_evaluations);
  }
  return plan.abandoned() ? nullptr : &results_;
}

}  // namespace swarmfit::search
