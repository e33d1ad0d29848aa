// The restart policy for a chunk of faces, with the runner that searches them.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/pose/observations.hpp"
#include "apps/pose/results.hpp"
#include "search/batch_policy.hpp"

namespace swarmfit::pose {

class ChunkSolver final : public search::BatchPolicy {
 public:
  ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
              const runtime::Context& context);

  // The faces that the back end takes at once.
  [[nodiscard]] std::size_t capacity() { return runner_.swarms().backend().capacity(); }

  [[nodiscard]] bool is_on_gpu() const { return executor_.is_gpu(); }

  // The input is `Faces`, or on a GPU `Elements`. `first` is the first face's number in the job.
  // Returns false if an interrupt cut it short.
  bool search(const auto& input, std::size_t first, bool is_saved = true) {
    executor_.clear();
    packed_ = pack_faces(setup_, input, executor_);
    runner_.use_packed_rows(packed_.rows);
    return solve(first, packed_.sightings.size(), plan().problem.rows, is_saved);
  }

  // These two are for after `search`. Without `faces`, they are numbered.
  Status status(std::size_t face);
  checkpoint::Piece describe(const Faces* faces);

 private:
  Doubt doubt(std::size_t face);
  int more_searches(std::size_t face) override;
  void keep(std::size_t face, const Progress<double>& swarm,
            std::span<const double> record) override;

  const PoseSetup& setup_;
  Judge judge_;
  bool settles_early_;
  int results_gpu_;
  search::SwarmRunner runner_;
  backends::Executor executor_;
  PackedFaces packed_;
};

}  // namespace swarmfit::pose
