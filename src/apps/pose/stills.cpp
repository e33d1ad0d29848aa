#include "apps/pose/stills.hpp"

#include <algorithm>

#include "apps/pose/chunk.hpp"
#include "backends/devices.hpp"
#include "runtime/pipeline.hpp"

namespace swarmfit::pose {
namespace {

class Stills final : public runtime::ChunkedJob<FaceBlock> {
 public:
  Stills(LandmarkSource& source, const PoseSetup& setup, const Plan& plan, Strategy strategy,
         const runtime::Context& context, const Delivery& deliver)
      : source_(source),
        setup_(setup),
        plan_(plan),
        strategy_(strategy),
        solver_(setup, plan, strategy, context),
        deliver_(deliver) {}

  ChunkSolver& solver() { return solver_; }

  bool read(std::size_t most, FaceBlock& block) override {
    source_.take(most, block);
    return block.count > 0;
  }

  runtime::Piece solve(FaceBlock& block) override {
    const std::optional<Elements> elements =
        solver_.is_on_gpu() && !setup_.options.fitted ? source_.elements(block) : std::nullopt;
    const bool is_done = elements ? solver_.search(*elements, block.first)
                                  : solver_.search(source_.decode(block), block.first);
    return is_done ? solver_.describe(elements ? nullptr : &block.faces) : runtime::Piece();
  }

  void write(FaceBlock& block, const runtime::Piece& piece) override {
    if (std::ranges::count(piece.statuses, Status::bad_row) > 0) source_.warn_of_faults(block);
    deliver_([&]() -> const Faces& { return source_.decode(block); }, piece.rows, piece.statuses);
  }

  std::unique_ptr<runtime::Worker<FaceBlock>> make_worker(
      const runtime::Context& context) override {
    return std::make_unique<Stills>(source_, setup_, plan_.for_a_worker(), strategy_, context,
                                    deliver_);
  }

  Timing timing() override { return solver_.outcome().timing; }

 private:
  LandmarkSource& source_;
  const PoseSetup& setup_;
  Plan plan_;
  Strategy strategy_;
  ChunkSolver solver_;
  const Delivery& deliver_;
};

}  // namespace

search::Outcome solve_stills(LandmarkSource& source, const PoseSetup& setup, Plan plan,
                             Strategy strategy, const runtime::Context& context,
                             const Delivery& deliver) {
  const std::size_t faces = plan.problem.rows;
  plan.workers = backends::workers_for(plan, faces, context.ranks());
  Stills stills(source, setup, plan, strategy, context, deliver);
  if (!deliver) {
    runtime::serve_chunks(stills, *context.communicator);
    return {};
  }
  const std::size_t size =
      runtime::even_chunk_size(stills.solver().capacity(), faces, context.ranks());
  runtime::Pipeline pipeline(stills, context, size, faces, plan.workers);
  const bool is_complete = pipeline.run(pose_results(setup));
  search::Outcome outcome = stills.solver().outcome();
  pipeline.add_timing(outcome.timing);
  outcome.interrupted = outcome.interrupted || !is_complete;
  return outcome;
}

}  // namespace swarmfit::pose
