// What the two CPU back ends have in common: the rows, each swarm's progress and its best point.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::backends {

// How many of `wanted` swarms fit in memory. Throws MachineError if not even one does.
std::size_t swarms_in_memory(const Plan& plan, double bytes_per_swarm, std::size_t wanted);

template <class Real>
class HostBackend : public Backend {
 public:
  [[nodiscard]] std::size_t capacity() const override { return capacity_; }
  [[nodiscard]] bool mixes_seeds() const override { return true; }
  std::span<double> staging() override { return staging_; }
  Timing timing() override { return timing_; }

  void stage(const PickedRows& picked) override {
    constexpr double kWorkToCopyANumber = 20;
    const std::size_t head = picked.head_size();
    const double work = kWorkToCopyANumber * static_cast<double>(picked.picks.size() * row_size_);
    in_parallel(picked.picks.size(), threads_for(work, threads_),
                [&](std::size_t from, std::size_t to) {
                  for (std::size_t i = from; i < to; ++i) {
                    std::copy_n(picked.rows + picked.picks[i] * row_size_, row_size_,
                                &staging_[i * row_size_]);
                    for (std::size_t k = 0; k < head; ++k) {
                      const double number = picked.heads[i * head + k];
                      if (is_number(number)) staging_[i * row_size_ + k] = number;
                    }
                  }
                });
  }

  void load(std::span<const Stream> streams) override {
    ensure(streams.size() <= capacity_, "a batch within the back end's capacity");
    streams_.assign(streams.begin(), streams.end());
    progress_.resize(streams.size());
  }

  void start(std::span<const int> limits) override {
    ensure(limits.size() == streams_.size(), "a limit for each loaded row");
    std::ranges::transform(limits, progress_.begin(),
                           [](int limit) { return Progress<Real>::fresh(limit); });
    search(1, [&](std::size_t swarm) {
      std::copy_n(wide_row(swarm), row_size_, rows_.data() + swarm * row_size_);
      start_swarm(swarm);
    });
  }

  void advance(int iterations) override {
    search(iterations, [&](std::size_t swarm) { advance_swarm(swarm, iterations); });
  }

  std::span<const double> polish(int evaluations, double most_ms) override {
    constexpr int kUsualTrials = 10;
    ensure(plan_.problem.has_polish(), "a problem with a polish");
    const HostPhase phase(timing_.polish_ms);
    const std::size_t size = plan_.problem.record_size();
    records_.resize(progress_.size() * size);
    const double work = plan_.polish_work() * std::min(evaluations + 1, kUsualTrials);
    const Stopwatch watch;
    for_swarms(work * static_cast<double>(progress_.size()), [&](std::size_t swarm) {
      if (progress_[swarm].limit < 0 || plan_.abandoned()) return;
      const bool is_late =
          plan_.interrupted() || (std::isfinite(most_ms) && watch.milliseconds() > most_ms);
      polisher_(wide_row(swarm), leader(swarm).data(), is_late ? 0 : evaluations,
                &records_[swarm * size]);
    });
    return records_;
  }

  std::vector<Progress<double>> progress() override {
    std::vector<Progress<double>> result(progress_.size());
    std::ranges::transform(progress_, result.begin(), converted<double, Real>);
    return result;
  }

  std::vector<SwarmState> states() override {
    std::vector<SwarmState> result(progress_.size());
    for (std::size_t swarm = 0; swarm < result.size(); ++swarm) {
      if (progress_[swarm].limit >= 0) result[swarm] = state_of(swarm);
    }
    return result;
  }

  void restore(std::span<const SwarmState> states,
               std::span<const Progress<double>> progress) override {
    ensure(states.size() == progress_.size(), "a saved swarm for each loaded row");
    for (std::size_t swarm = 0; swarm < states.size(); ++swarm) {
      if (progress[swarm].limit < 0) continue;
      progress_[swarm] = converted<Real>(progress[swarm]);
      restore_swarm(swarm, states[swarm]);
    }
  }

 protected:
  // `kernels` are those of the polish, or null for the reference.
  HostBackend(const Plan& plan, std::size_t capacity, int threads, const simd::Kernels* kernels)
      : plan_(plan),
        form_(plan.problem.form),
        rules_(plan),
        threads_(threads),
        capacity_(capacity),
        row_size_(form_.row_size()),
        staging_(capacity * row_size_),
        rows_(capacity * row_size_) {
    ensure(!plan.problem.is_black_box(), "a problem that the host back ends can compute");
    if (plan.problem.polish) polisher_ = plan.problem.polish->on_cpu(plan_.problem, kernels);
  }

  virtual void start_swarm(std::size_t swarm) = 0;
  virtual void advance_swarm(std::size_t swarm, int iterations) = 0;
  virtual SwarmState state_of(std::size_t swarm) = 0;
  virtual void restore_swarm(std::size_t swarm, const SwarmState& state) = 0;

  [[nodiscard]] const double* wide_row(std::size_t swarm) const {
    return staging_.data() + swarm * row_size_;
  }
  [[nodiscard]] const Real* row(std::size_t swarm) const {
    return rows_.data() + swarm * row_size_;
  }

  // Whether the back end shares out each swarm among its threads, when so few are running.
  [[nodiscard]] virtual bool splits_swarms() const { return false; }

  Plan plan_;
  Form form_;
  Rules<Real> rules_;
  int threads_;
  std::vector<Progress<Real>> progress_;
  std::vector<Stream> streams_;
  std::size_t running_ = 0;  // swarms, at the start of the current call

 private:
  // Calls `body` for each running swarm, which takes that many iterations.
  template <class Body>
  void search(int iterations, const Body& body) {
    const HostPhase phase(timing_.search_ms);
    running_ = std::ranges::count_if(progress_, [](const auto& swarm) { return swarm.running(); });
    const double work = plan_.iteration_work() * iterations * static_cast<double>(running_);
    for_swarms(splits_swarms() ? 0 : work, [&](std::size_t swarm) {
      if (progress_[swarm].running()) body(swarm);
    });
  }

  template <class Body>
  void for_swarms(double work, const Body& body) {
    in_parallel(progress_.size(), threads_for(work, threads_),
                [&](std::size_t first, std::size_t last) {
                  for (std::size_t swarm = first; swarm < last; ++swarm) body(swarm);
                });
  }

  std::size_t capacity_;
  std::size_t row_size_;
  std::vector<double> staging_;
  std::vector<Real> rows_;
  CpuPolisher polisher_;
  std::vector<double> records_;
  Timing timing_;
};

}  // namespace swarmfit::backends
