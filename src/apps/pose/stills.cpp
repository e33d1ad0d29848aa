#include "apps/pose/stills.hpp"

#include "apps/pose/chunk.hpp"
#include "base/parallel.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kWorkToDescribeAFace = 1e4;

struct FaceChunk {
  std::size_t first = 0;
  Faces faces;

  void serialize(auto& archive) { archive(first, faces); }
};

class Stills final : public runtime::ChunkedJob<FaceChunk> {
 public:
  Stills(LandmarkSource& source, const PoseSetup& setup, ChunkSolver& solver, int threads,
         const Delivery& deliver)
      : source_(source), setup_(setup), solver_(solver), threads_(threads), deliver_(deliver) {}

  bool read(std::size_t most, FaceChunk& chunk) override {
    chunk.first = read_;
    source_.read(most, chunk.faces);
    read_ += chunk.faces.ids.size();
    return !chunk.faces.ids.empty();
  }

  runtime::Piece solve(const FaceChunk& chunk) override {
    runtime::Piece piece;
    if (!solver_.search(chunk.faces, chunk.first)) return piece;
    piece.statuses.resize(chunk.faces.ids.size());
    const int threads =
        threads_for(kWorkToDescribeAFace * static_cast<double>(piece.size()), threads_);
    piece.rows = pose_results(setup_, chunk.faces, threads, [&](std::size_t face) {
      const FaceRow row = solver_.describe(face);
      piece.statuses[face] = row.status;
      return row;
    });
    return piece;
  }

  void write(const FaceChunk& chunk, const runtime::Piece& piece) override {
    deliver_(chunk.faces, piece.rows, piece.statuses);
  }

 private:
  LandmarkSource& source_;
  const PoseSetup& setup_;
  ChunkSolver& solver_;
  int threads_;
  const Delivery& deliver_;
  std::size_t read_ = 0;
};

}  // namespace

search::Outcome solve_stills(LandmarkSource& source, const PoseSetup& setup, const Plan& plan,
                             Strategy strategy, const runtime::Context& context,
                             const Delivery& deliver) {
  ChunkSolver solver(setup, plan, strategy, context);
  Stills stills(source, setup, solver, plan.threads, deliver);
  if (!deliver) {
    runtime::serve_chunks(stills, *context.communicator);
    return {};
  }
  const std::size_t size =
      runtime::even_chunk_size(solver.capacity(), plan.problem.rows, context.ranks());
  const bool is_complete = runtime::run_chunks(stills, size, pose_results(setup), context);
  search::Outcome outcome = solver.outcome();
  outcome.interrupted = outcome.interrupted || !is_complete;
  return outcome;
}

}  // namespace swarmfit::pose
