#include "apps/minimize/front/runner.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::front {

Runner::Runner(const Setup& setup) : setup_(setup) {
  const HostPhase phase(timing_.setup_ms);
  backend_ = backends::make_row_backend(setup.model.merit(), setup.plan.device, setup.plan.threads);
}

std::size_t Runner::batch_size(std::span<const Task> tasks) const {
  std::size_t count = 0;
  for (double evaluations = 0; count < tasks.size(); evaluations += tasks[count++].evaluations) {
    if (count >= backend_->width() && evaluations >= evaluations_in_a_slice_) break;
  }
  return count;
}

void Runner::pack() {
  const Box& box = setup_.swarm.box;
  const std::size_t width = setup_.model.merit().form.columns;
  rows_.resize(tasks_.size());
  columns_.resize(tasks_.size() * width);
  points_.resize(tasks_.size() * box.size());
  outcomes_.resize(tasks_.size());
  for (std::size_t i = 0; i < tasks_.size(); ++i) {
    const pareto::Proposal& proposal = tasks_[i].proposal;
    rows_[i] = {.descents = 1, .evaluations = tasks_[i].evaluations};
    setup_.model.write_columns(proposal.aim, &columns_[i * width]);
    for (std::size_t d = 0; d < box.size(); ++d) {
      const double way = proposal.x[d] - box[d].lower;
      points_[i * box.size() + d] = way > 0 ? std::min(way / box[d].width(), 1.0) : 0;
    }
  }
}

// The host takes the objectives, so a row's numbers are the same whichever device found its point.
void Runner::unpack() {
  const Box& box = setup_.swarm.box;
  landings_.resize(tasks_.size());
  const double work = setup_.model.merit().step_work() * static_cast<double>(tasks_.size());
  const auto land = [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      Point x(box.size());
      for (std::size_t d = 0; d < box.size(); ++d) {
        x[d] = box[d].snapped(box[d].lower + box[d].width() * points_[i * box.size() + d]);
      }
      landings_[i] = {setup_.model.trial_at(std::move(x)), outcomes_[i].evaluations};
    }
  };
  in_parallel(tasks_.size(), threads_for(work, setup_.plan.threads), land);
}

bool Runner::advance(double slice_ms) {
  const Stopwatch watch;
  pack();
  backend_->search({setup_.rules, static_cast<int>(tasks_.size()), rows_.data(), columns_.data(),
                    points_.data(), /*has_points=*/true, outcomes_.data()});
  unpack();
  const double elapsed_ms = watch.milliseconds();
  timing_.search_ms += elapsed_ms;
  // The clock only sizes the batches, which change no result.
  double evaluations = 0;
  for (const Task& task : tasks_) evaluations += task.evaluations;
  evaluations_in_a_slice_ = evaluations * slice_ms / elapsed_ms;
  return false;
}

}  // namespace swarmfit::front
