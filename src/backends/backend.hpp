// A back end advances a batch of swarms. Stopping on time, restarts, tracing and chunks are
// written once above it, in solve/.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "portable/methods/progress.hpp"
#include "problem/plan.hpp"
#include "problem/results.hpp"

namespace swarmfit::inline methods {

void serialize(auto& archive, Progress<double>& p) {
  archive(p.leader.cost, p.leader.particle, p.threshold, p.last_gain, p.iteration, p.limit, p.stop);
}

}  // namespace swarmfit::inline methods

namespace swarmfit::backends {

// One swarm, particle after particle. It is empty for one that sits the search out.
struct SwarmState {
  std::vector<double> position;
  std::vector<double> velocity;
  std::vector<double> best;
  std::vector<double> best_cost;

  void serialize(auto& archive) { archive(position, velocity, best, best_cost); }
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  // The most rows in a batch.
  [[nodiscard]] virtual std::size_t capacity() const = 0;

  // Write the rows of a batch here, then `load` them. Each has a number that picks its draws.
  virtual std::span<double> staging() = 0;
  virtual void load(std::span<const Uint32> numbers) = 0;

  // Scatters and evaluates a swarm for each row, with its limit of iterations. A row with a
  // negative limit sits out until the next start.
  virtual void start(Seed seed, std::span<const int> limits) = 0;
  virtual void advance(int iterations) = 0;
  // Polishes each swarm's best point into a record: see portable/models/pose_polish.hpp or
  // fit_polish.hpp.
  virtual std::span<const double> polish(int evaluations) = 0;

  virtual std::vector<Progress<double>> progress() = 0;
  virtual std::vector<double> leader(std::size_t swarm) = 0;
  virtual std::vector<SwarmState> states() = 0;
  // After the same `start`, puts the swarms back to where `states` and `progress` found them.
  virtual void restore(std::span<const SwarmState> states,
                       std::span<const Progress<double>> progress) = 0;

  // The phases so far. It waits for work that is still queued.
  virtual Timing timing() = 0;
};

// Numbers for rows that follow each other in a job.
inline std::vector<Uint32> row_numbers(std::size_t first, std::size_t count) {
  std::vector<Uint32> numbers(count);
  for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<Uint32>(first + i);
  return numbers;
}

template <class To, class From>
Progress<To> converted(const Progress<From>& p) {
  const Candidate<To> leader{static_cast<To>(p.leader.cost), p.leader.particle};
  return {leader, static_cast<To>(p.threshold), p.last_gain, p.iteration, p.limit, p.stop};
}

// Makes `Implementation<float>` or `Implementation<double>`, as the plan says.
template <template <class> class Implementation, class... Arguments>
std::unique_ptr<Backend> make_in_precision(const Plan& plan, const Arguments&... arguments) {
  if (plan.precision == Precision::float32) {
    return std::make_unique<Implementation<float>>(plan, arguments...);
  }
  return std::make_unique<Implementation<double>>(plan, arguments...);
}

}  // namespace swarmfit::backends
