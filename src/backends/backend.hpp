// A back end advances a batch of particle swarms on one device, a swarm for each row. Restarts,
// deadlines, tracing and chunks are written once above it, in search/.
//
// A swarm's course depends only on the plan, its row and its stream: never on the rest of its
// batch, on the threads, or on how its iterations are split into calls.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/ensure.hpp"
#include "problem/plan.hpp"
#include "problem/results.hpp"

namespace swarmfit::backends {

// One swarm, particle after particle. It is empty for a row that is not being searched.
struct SwarmState {
  std::vector<double> position;
  std::vector<double> velocity;
  std::vector<double> best;
  std::vector<double> best_cost;

  void serialize(auto& archive) { archive(position, velocity, best, best_cost); }
};

// Some of the rows that an Executor has packed, in the memory of the back end's device.
struct PickedRows {
  const double* rows;
  std::span<const int> picks;
  std::span<const double>
      heads;  // for each pick, as many numbers, which replace its first ones unless NaN

  [[nodiscard]] std::size_t head_size() const { return heads.size() / picks.size(); }
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  // The most rows in a batch.
  [[nodiscard]] virtual std::size_t capacity() const = 0;

  // Whether the streams of one batch may have different seeds.
  [[nodiscard]] virtual bool mixes_seeds() const = 0;

  // Call `staging`, write a batch's rows there, then `load` them with a random stream for each. A
  // further `load` without a call of `staging` gives new streams to the same rows.
  virtual std::span<double> staging() = 0;
  // In place of `staging`.
  virtual void stage(const PickedRows& picked) = 0;
  virtual void load(std::span<const Stream> streams) = 0;

  // Scatters and evaluates a swarm for each row, with its limit of iterations. A row with a
  // negative limit is left out until the next start.
  virtual void start(std::span<const int> limits) = 0;
  virtual void advance(int iterations) = 0;

  // Polishes each swarm's best point into a record: see RowPolish. After `most_ms`, or an
  // interrupt, the remaining points may be recorded as they are.
  virtual std::span<const double> polish(int evaluations, double most_ms) = 0;

  virtual std::vector<Progress<double>> progress() = 0;
  virtual std::vector<double> leader(std::size_t swarm) = 0;
  virtual std::vector<SwarmState> states() = 0;
  // After the same `start`, puts the swarms back to where `states` and `progress` found them.
  virtual void restore(std::span<const SwarmState> states,
                       std::span<const Progress<double>> progress) = 0;

  // The time of each phase so far. It waits for work that is still queued.
  virtual Timing timing() = 0;
};

// The streams of rows that follow each other in a job.
inline std::vector<Stream> row_streams(Seed seed, std::size_t first, std::size_t count) {
  std::vector<Stream> streams(count);
  for (std::size_t i = 0; i < count; ++i) streams[i] = {seed, static_cast<Uint32>(first + i)};
  return streams;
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
