#include "apps/pose/stills.hpp"

#include <algorithm>
#include <utility>

#include "apps/pose/chunk.hpp"
#include "apps/pose/face_list.hpp"
#include "checkpoint/row_major.hpp"
#include "runtime/sharing.hpp"

namespace swarmfit::pose {
namespace {

// A batch for `work_through`.
class Stills {
 public:
  struct Task {
    std::size_t first = 0;
    Faces faces;

    void serialize(auto& archive) { archive(first, faces); }
  };

  struct Piece {
    checkpoint::RowMajorTable results;
    std::vector<Status> statuses;

    [[nodiscard]] std::size_t size() const { return results.rows(); }
    void serialize(auto& archive) { archive(results, statuses); }
  };

  Stills(ChunkSolver& solver, LandmarkSource* source, Delivery deliver, Table no_rows)
      : solver_(solver),
        source_(source),
        deliver_(std::move(deliver)),
        no_rows_(std::move(no_rows)) {}

  bool next(Task& task, std::size_t rows) {
    task.first = read_;
    source_->read(rows, task.faces);
    read_ += task.faces.ids.size();
    return !task.faces.ids.empty();
  }

  // The leader's pieces fit its own back end, and another rank's may be smaller.
  void solve(const Task& task, Piece& piece) {
    const std::size_t count = task.faces.ids.size();
    const std::size_t most = solver_.engine().backend().capacity();
    piece = {};
    Table results;
    for (std::size_t first = 0; first < count; first += most) {
      Faces part;
      if (count > most) append_faces(task.faces, first, std::min(first + most, count), part);
      if (!solver_.solve(count > most ? part : task.faces, task.first + first)) return;
      if (first == 0) {
        results = std::move(solver_.results());
      } else {
        results.append(solver_.results());
      }
      piece.statuses.insert(piece.statuses.end(), solver_.statuses().begin(),
                            solver_.statuses().end());
    }
    piece.results.set(std::move(results));
  }

  void deliver(const Task& task, Piece& piece) {
    deliver_(task.faces, piece.results.get(no_rows_), piece.statuses);
  }

 private:
  ChunkSolver& solver_;
  LandmarkSource* source_;
  Delivery deliver_;
  Table no_rows_;
  std::size_t read_ = 0;
};

}  // namespace

search::Outcome solve_stills(LandmarkSource& source, const PoseSetup& setup, const Plan& plan,
                             Strategy strategy, const search::Observer& observer,
                             const Delivery& deliver) {
  ChunkSolver solver(setup, plan, strategy, observer);
  Stills stills(solver, &source, deliver, pose_results(setup));
  const std::size_t rows =
      runtime::piece_size(solver.engine().backend().capacity(), plan.problem.rows, observer);
  const bool is_complete = runtime::work_through(stills, rows, observer);
  search::Outcome outcome = solver.engine().outcome();
  outcome.interrupted = outcome.interrupted || !is_complete;
  return outcome;
}

void assist_with_stills(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                        runtime::Communicator& communicator) {
  search::Observer observer;
  observer.communicator = &communicator;
  ChunkSolver solver(setup, plan, strategy, observer);
  Stills stills(solver, nullptr, {}, Table());
  runtime::assist_with(stills, communicator);
}

}  // namespace swarmfit::pose
