// What the two CPU back ends have in common: the rows, each swarm's progress and its best point.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "backends/backend.hpp"
#include "backends/curve_lines.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::backends {

// How many of `wanted` swarms fit in memory. Throws MachineError if not even one does.
std::size_t swarms_in_memory(const Plan& plan, double bytes_per_swarm, std::size_t wanted);

template <class Real>
class HostBackend : public Backend {
 public:
  [[nodiscard]] std::size_t capacity() const override { return capacity_; }
  std::span<double> staging() override { return staging_; }
  Timing timing() override { return timing_; }

  void load(std::span<const Uint32> numbers) override {
    numbers_.assign(numbers.begin(), numbers.end());
    progress_.resize(numbers.size());
  }

  void start(Seed seed, std::span<const int> limits) override {
    const HostPhase phase(timing_.search_ms);
    seed_ = seed;
    for_swarms(plan_.iteration_work(), [&](std::size_t swarm) {
      std::copy_n(wide_row(swarm), row_size_, rows_.data() + swarm * row_size_);
      progress_[swarm] = Progress<Real>::fresh(limits[swarm]);
      if (progress_[swarm].running()) start_swarm(swarm);
    });
  }

  void advance(int iterations) override {
    const HostPhase phase(timing_.search_ms);
    for_swarms(plan_.iteration_work() * iterations,
               [&](std::size_t swarm) { advance_swarm(swarm, iterations); });
  }

  std::span<const double> polish(int evaluations) override {
    const HostPhase phase(timing_.polish_ms);
    const std::size_t size = plan_.problem.record_size();
    records_.resize(progress_.size() * size);
    for_swarms(plan_.polish_work() * std::min(evaluations + 1, 10), [&](std::size_t swarm) {
      if (progress_[swarm].limit < 0 || plan_.abandoned()) return;
      double* record = records_.data() + swarm * size;
      if (const auto& settings = plan_.problem.pose_polish) {
        polish_face(swarm, *settings, evaluations, record);
      } else {
        polish_curve(plan_.problem, *curve_lines_, wide_row(swarm), leader_of(swarm), evaluations,
                     record);
      }
    });
    return records_;
  }

  std::vector<Progress<double>> progress() override {
    std::vector<Progress<double>> result(progress_.size());
    std::ranges::transform(progress_, result.begin(), converted<double, Real>);
    return result;
  }

  std::vector<double> leader(std::size_t swarm) override {
    return {leader_of(swarm), leader_of(swarm) + form_.dimensions};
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
    for (std::size_t swarm = 0; swarm < states.size(); ++swarm) {
      if (progress[swarm].limit < 0) continue;
      progress_[swarm] = converted<Real>(progress[swarm]);
      const std::size_t leader = progress[swarm].leader.particle;
      std::copy_n(&states[swarm].best[leader * form_.dimensions], form_.dimensions,
                  leader_of(swarm));
      restore_swarm(swarm, states[swarm]);
    }
  }

 protected:
  HostBackend(const Plan& plan, std::size_t capacity, int threads)
      : plan_(plan),
        form_(plan.problem.form),
        rules_(plan),
        threads_(threads),
        capacity_(capacity),
        row_size_(form_.row_size()),
        staging_(capacity * row_size_),
        rows_(capacity * row_size_),
        leaders_(capacity * form_.dimensions) {}

  virtual void start_swarm(std::size_t swarm) = 0;
  virtual void advance_swarm(std::size_t swarm, int iterations) = 0;
  virtual SwarmState state_of(std::size_t swarm) = 0;
  virtual void restore_swarm(std::size_t swarm, const SwarmState& state) = 0;
  virtual void polish_face(std::size_t swarm, const pose::Polish& settings, int evaluations,
                           double* record) = 0;

  [[nodiscard]] const double* wide_row(std::size_t swarm) const {
    return staging_.data() + swarm * row_size_;
  }
  [[nodiscard]] const Real* row(std::size_t swarm) const {
    return rows_.data() + swarm * row_size_;
  }
  Real* leader_of(std::size_t swarm) { return leaders_.data() + swarm * form_.dimensions; }
  [[nodiscard]] Stream stream(std::size_t swarm) const { return {seed_, numbers_[swarm]}; }

  // Threads go to whole swarms if there are enough of those, and else inside each.
  [[nodiscard]] virtual bool splits_swarms() const { return false; }

  Plan plan_;
  Form form_;
  Rules<Real> rules_;
  int threads_;
  std::vector<Progress<Real>> progress_;
  std::unique_ptr<CurveLines> curve_lines_;  // for a fit

 private:
  template <class Body>
  void for_swarms(double work_per_swarm, const Body& body) {
    const std::size_t swarms = progress_.size();
    const int threads =
        splits_swarms() ? 1 : threads_for(work_per_swarm * static_cast<double>(swarms), threads_);
    in_parallel(swarms, threads, [&](std::size_t first, std::size_t last) {
      for (std::size_t swarm = first; swarm < last; ++swarm) body(swarm);
    });
  }

  std::size_t capacity_;
  std::size_t row_size_;
  std::vector<Uint32> numbers_;
  Seed seed_ = 0;
  std::vector<double> staging_;
  std::vector<Real> rows_;
  std::vector<Real> leaders_;
  std::vector<double> records_;
  Timing timing_;
};

}  // namespace swarmfit::backends
