// The restart policy for a chunk of faces, with the runner that searches them.
#pragma once

#include <array>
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

  // `first` is the first face's number in the job. Returns false if an interrupt cut it short.
  bool search(const Faces& faces, std::size_t first, bool is_saved = true);
  // After `search`, on any thread.
  FaceRow describe(std::size_t face);

 private:
  int more_searches(std::size_t face) override;
  void keep(std::size_t face, const Progress<double>& swarm,
            std::span<const double> record) override;
  void on_resume() override;

  void pack(RowPacker& packer, std::size_t face, std::span<double> row);
  void pack_tasks(std::span<const search::SwarmTask> tasks, std::span<double> rows,
                  std::span<int> limits);
  Status judge(std::size_t face);

  // The start of a packed row, which is all that judging a fit needs of it.
  using RowHeader = std::array<double, kPlacement>;

  const PoseSetup& setup_;
  bool settles_early_;
  search::SwarmRunner runner_;
  const Faces* faces_ = nullptr;
  std::vector<Status> statuses_;  // as far as the landmarks alone decide them
  std::vector<RowHeader> headers_;
};

}  // namespace swarmfit::pose
