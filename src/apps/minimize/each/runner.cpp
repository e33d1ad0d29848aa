#include "apps/minimize/each/runner.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::each {

RowRunner::RowRunner(const Setup& setup, int threads, BestPoint best_point)
    : setup_(setup), threads_(threads), best_point_(std::move(best_point)) {}

void RowRunner::move_to(Device device) {
  const HostPhase phase(timing_.setup_ms);
  backend_ = backends::make_row_backend(setup_.merit.problem, device, threads_);
  descents_in_a_slice_ = 0;
}

// A batch ends with its slowest task, so it has several for each lane. It never parts a row's
// tasks, so that a checkpoint finds every row between two of its rounds.
std::size_t RowRunner::batch_size(std::span<const RowTask> tasks) const {
  constexpr std::size_t kTasksOfALane = 4;
  const std::size_t least = kTasksOfALane * backend_->width();
  std::size_t count = 0;
  for (double descents = 0; count < tasks.size(); descents += tasks[count++].descents) {
    const bool is_full = count >= least && descents >= descents_in_a_slice_;
    if (is_full && tasks[count].row != tasks[count - 1].row) break;
  }
  return count;
}

bool RowRunner::pack() {
  constexpr double kWorkOfANumber = 20;
  const std::size_t width = setup_.table.width;
  const std::size_t dimensions = setup_.start.size();
  columns_.resize(tasks_.size() * width);
  results_.points.resize(tasks_.size() * dimensions);
  results_.outcomes.resize(tasks_.size());
  std::atomic<bool> has_points = false;
  const double work = kWorkOfANumber * static_cast<double>(tasks_.size() * (width + dimensions));
  in_parallel(tasks_.size(), threads_for(work, threads_), [&](std::size_t from, std::size_t to) {
    bool has_any = false;
    for (std::size_t i = from; i < to; ++i) {
      const RowTask& task = tasks_[i];
      std::ranges::copy(setup_.table.row(task.row), columns_.data() + i * width);
      if (!task.best.is_found() && !setup_.rules.has_start) continue;
      std::ranges::copy(task.best.is_found() ? best_point_(task.row) : std::span(setup_.start),
                        &results_.points[i * dimensions]);
      has_any = true;
    }
    if (has_any) has_points = true;
  });
  return has_points;
}

bool RowRunner::advance(double slice_ms) {
  // A quick batch may have been lucky, so the next is at most so many times as large.
  constexpr double kMostGrowth = 8;
  const Stopwatch watch;
  const bool has_points = pack();
  backend_->search({setup_.rules, static_cast<int>(tasks_.size()), tasks_.data(), columns_.data(),
                    results_.points.data(), has_points, results_.outcomes.data()});
  const double elapsed_ms = watch.milliseconds();
  timing_.search_ms += elapsed_ms;

  // The clock only sizes the batches, which change no result.
  double descents = 0;
  for (const RowTask& task : tasks_) descents += task.descents;
  const double affordable = descents * std::min(slice_ms / elapsed_ms, kMostGrowth);
  descents_in_a_slice_ =
      elapsed_ms < slice_ms ? std::max(descents_in_a_slice_, affordable) : affordable;
  return false;
}

}  // namespace swarmfit::each
