#include "search/swarm_runner.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace swarmfit::search {

std::size_t SwarmRunner::batch_size(std::span<const SwarmTask> tasks) const {
  return swarms_.batch_size(tasks, &SwarmTask::stream);
}

void SwarmRunner::start(std::span<const SwarmTask> tasks) {
  const std::size_t head_size = swarms_.plan().problem.head_size;
  tasks_ = tasks;
  streams_.resize(tasks.size());
  limits_.resize(tasks.size());
  picks_.resize(tasks.size());
  heads_.assign(packed_rows_ == nullptr ? 0 : tasks.size() * head_size, not_a_number());
  const Plan& plan = swarms_.plan();
  const bool packs = packed_rows_ == nullptr;
  const std::size_t size = packs ? plan.problem.form.row_size() : head_size;
  const std::span<double> rows = packs ? swarms_.backend().staging() : heads_;
  const double work = packs ? work_.work_to_pack * static_cast<double>(tasks.size()) : 0;
  in_parallel(tasks.size(), threads_for(work, plan.threads), [&](std::size_t from, std::size_t to) {
    if (packs) {
      work_.pack(tasks.subspan(from, to - from), rows.subspan(from * size, (to - from) * size));
    }
    for (std::size_t i = from; i < to; ++i) {
      const bool is_wanted =
          !work_.begin || work_.begin(tasks[i], rows.subspan(i * size, head_size));
      streams_[i] = tasks[i].stream;
      limits_[i] = is_wanted ? tasks[i].limit : -1;
      picks_[i] = tasks[i].row;
    }
  });
  if (!packs) swarms_.backend().stage({packed_rows_, picks_, heads_});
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
    const double most_ms = work_.is_polish_long ? swarms_.budget().ms_left() : infinity<double>();
    results_.records =
        swarms_.backend().polish(plan.interrupted() ? 0 : *work_.polish_evaluations, most_ms);
  }
  return plan.abandoned() ? nullptr : &results_;
}

}  // namespace swarmfit::search
