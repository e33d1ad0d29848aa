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
    judged_ = packed_.stage.sightings;
    runner_.use_packed_rows(packed_.stage.rows);
    return solve(first, packed_.sightings.size(), plan().problem.rows, is_saved) &&
           search_for_inliers();
  }

  // These are for after `search`. Without `faces`, they are numbered.
  [[nodiscard]] const Sighting& sighting(std::size_t face) const { return packed_.sightings[face]; }
  Status status(std::size_t face);
  Doubt doubt(std::size_t face);
  checkpoint::Piece describe(const Faces* faces);

 private:
  class InlierSearch;

  // Gives the faces that fit poorly a search on those of their landmarks that agree.
  bool search_for_inliers();
  int more_searches(std::size_t face) override;
  void keep(std::size_t face, const Progress<double>& swarm,
            std::span<const double> record) override;

  const PoseSetup& setup_;
  Judge judge_;
  bool settles_early_;
  bool seeks_inliers_;
  int results_gpu_;
  search::SwarmRunner runner_;
  backends::Executor executor_;
  PackedFaces packed_;
  const Sighting* judged_ = nullptr;  // the final sightings, in the executor's memory
};

}  // namespace swarmfit::pose
