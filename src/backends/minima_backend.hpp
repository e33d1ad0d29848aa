// Runs the epochs of a swarm of minima on one device. It keeps nothing between calls, so a swarm is
// plain state that can go on from any thread, rank or checkpoint.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "problem/merit_problem.hpp"

namespace swarmfit::backends {

// A GPU reserves every thread's vectors at once, and takes about a second to compile a thousand
// operations.
inline constexpr int kMostDimensionsOnGpu = 4096;
inline constexpr std::size_t kMostNodesWorthCompiling = 3000;

class MinimaBackend {
 public:
  virtual ~MinimaBackend() = default;

  // Any thread may call it.
  virtual void advance(const MinimaBatch& batch) = 0;
  [[nodiscard]] virtual std::string name() const = 0;
};

// Throws MachineError if the device is a GPU that cannot be used.
std::unique_ptr<MinimaBackend> make_minima_backend(const MeritProblem& problem, Device device,
                                                   Precision precision);

// For the back ends on the host: calls `run_epoch(last, next)` for each epoch of the batch.
template <class RunEpoch>
void run_epochs(const MinimaBatch& batch, const MeritForm& form, const RunEpoch& run_epoch) {
  const Population& own = batch.population;
  const std::size_t count = batch.rules.particles;
  std::vector<Particle> particles;
  std::vector<double> vectors;
  for (int epoch = 0; epoch < batch.epochs; ++epoch) {
    particles.assign(own.particles, own.particles + count);
    vectors.assign(own.vectors, own.vectors + count * form.vectors_size());
    run_epoch(Population{particles.data(), vectors.data()}, own);
  }
}

}  // namespace swarmfit::backends
