#include "apps/pose/chunk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "apps/pose/observations.hpp"
#include "apps/pose/results.hpp"
#include "base/parallel.hpp"
#include "checkpoint/kept.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

constexpr int kPolishEvaluations = 100;
constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();

}  // namespace

ChunkSolver::ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                         const search::Observer& observer)
    : setup_(setup),
      settles_early_(strategy == Strategy::automatic && plan.polish && !setup.is_sparse()),
      engine_(plan, observer, kPolishEvaluations),
      record_size_(pose::record_size(setup.polish.modes)) {}

bool ChunkSolver::solve(const Faces& faces, std::size_t first_row) {
  pack(faces);
  const checkpoint::Kept kept(engine_.observer().checkpoint, "faces",
                              std::array{first_row, statuses_.size()}, bests_);
  const auto finish = [&](int evaluations) { keep_better(evaluations); };
  if (!engine_.solve(first_row, efforts_, finish)) return false;
  write_results(faces);
  return true;
}

template <class Body>
void ChunkSolver::for_faces(double work_per_face, const Body& body) const {
  const double work = work_per_face * static_cast<double>(statuses_.size());
  in_parallel(statuses_.size(), threads_for(work, engine_.plan().threads), body);
}

std::span<double> ChunkSolver::row(std::size_t face) const {
  const std::size_t size = setup_.problem.form.row_size();
  return rows_.subspan(face * size, size);
}

std::span<double> ChunkSolver::best(std::size_t face) {
  return std::span(bests_).subspan(face * record_size_, record_size_);
}

void ChunkSolver::pack(const Faces& faces) {
  const std::size_t count = faces.ids.size();
  rows_ = engine_.backend().staging();
  statuses_.resize(count);
  efforts_.resize(count);
  bests_.resize(count * record_size_);
  for_faces(500.0 * setup_.points(), [&](std::size_t first, std::size_t last) {
    RowPacker packer(setup_);
    for (std::size_t face = first; face < last; ++face) {
      statuses_[face] = packer.pack(faces, face, row(face));
      efforts_[face] = {.settled = !is_solved(statuses_[face])};
      best(face)[pose::kCost] = kEmpty;
    }
  });
}

// A dense face that fits well has found the only basin there is, and needs no restart.
void ChunkSolver::keep_better(int evaluations) {
  const std::span<const double> records = engine_.backend().polish(evaluations);
  for_faces(1000, [&](std::size_t first, std::size_t last) {
    for (std::size_t face = first; face < last; ++face) {
      search::Effort& effort = efforts_[face];
      if (!effort.searched) continue;
      const std::span<const double> record = records.subspan(face * record_size_, record_size_);
      effort.evaluations += static_cast<std::int64_t>(record[pose::kEvaluations]);
      const double known = best(face)[pose::kCost];
      if (std::isnan(known) || improves(record[pose::kCost], known)) {
        std::ranges::copy(record, best(face).begin());
      }
      if (settles_early_ && judge_fit(setup_, row(face), best(face)) == Status::ok) {
        effort.settled = true;
      }
    }
  });
}

void ChunkSolver::write_results(const Faces& faces) {
  const int threads =
      threads_for(1e4 * static_cast<double>(statuses_.size()), engine_.plan().threads);
  results_ = pose_results(setup_, faces, threads, [&](std::size_t face) {
    Status& status = statuses_[face];
    if (is_solved(status)) status = std::min(status, judge_fit(setup_, row(face), best(face)));
    return FaceRow{status, row(face)[kPoints], best(face)};
  });
}

}  // namespace swarmfit::pose
