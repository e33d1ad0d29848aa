#include "apps/pose/chunk.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

// Levenberg-Marquardt nearly always needs under ten.
constexpr int kPolishEvaluations = 100;
constexpr double kWorkToPackAPoint = 500;

}  // namespace

ChunkSolver::ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                         const runtime::Context& context)
    : BatchPolicy(runner_, context, plan.problem.record_size(),
                  search::polish_share(plan, kPolishEvaluations)),
      setup_(setup),
      settles_early_(strategy == Strategy::automatic && plan.polish && !setup.is_sparse()),
      runner_(plan, context.observer,
              {std::bind_front(&ChunkSolver::pack_tasks, this), kWorkToPackAPoint * setup.points(),
               search::polish_share(plan, kPolishEvaluations)}) {}

bool ChunkSolver::search(const Faces& faces, std::size_t first, bool is_saved) {
  faces_ = &faces;
  statuses_.resize(faces.ids.size());
  headers_.resize(faces.ids.size());
  return solve(first, faces.ids.size(), plan().problem.rows, is_saved);
}

void ChunkSolver::pack(RowPacker& packer, std::size_t face, std::span<double> row) {
  statuses_[face] = packer.pack(*faces_, face, row);
  std::copy_n(row.begin(), headers_[face].size(), headers_[face].begin());
}

void ChunkSolver::pack_tasks(std::span<const search::SwarmTask> tasks, std::span<double> rows,
                             std::span<int> limits) {
  RowPacker packer(setup_);
  const std::size_t size = setup_.problem.form.row_size();
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    pack(packer, tasks[i].row, rows.subspan(i * size, size));
    if (!is_solved(statuses_[tasks[i].row])) limits[i] = -1;
  }
}

// The faces that need no further search would otherwise never be packed.
void ChunkSolver::on_resume() {
  RowPacker packer(setup_);
  std::vector<double> row(setup_.problem.form.row_size());
  for (std::size_t face = 0; face < count(); ++face) pack(packer, face, row);
}

// A dense face that fits well has found the only basin there is, and needs no restart.
int ChunkSolver::more_searches(std::size_t face) {
  if (BatchPolicy::more_searches(face) == 0) return 0;
  return settles_early_ && effort(face).searches > 0 && judge(face) == Status::ok ? 0 : 1;
}

void ChunkSolver::keep(std::size_t face, const Progress<double>& /*swarm*/,
                       std::span<const double> record) {
  effort(face).evaluations += static_cast<std::int64_t>(record[kEvaluations]);
  const double known = best(face)[kCost];
  if (std::isnan(known) || improves(record[kCost], known)) {
    std::ranges::copy(record, best(face).begin());
  }
}

Status ChunkSolver::judge(std::size_t face) {
  return judge_fit(setup_, headers_[face], best(face));
}

FaceRow ChunkSolver::describe(std::size_t face) {
  const Status status = statuses_[face];
  return {is_solved(status) ? std::min(status, judge(face)) : status, headers_[face][kPoints],
          best(face)};
}

}  // namespace swarmfit::pose
