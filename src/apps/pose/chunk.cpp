#include "apps/pose/chunk.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::pose {
namespace {

// Levenberg-Marquardt nearly always needs under ten.
constexpr int kPolishEvaluations = 100;

}  // namespace

ChunkSolver::ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                         const runtime::Context& context)
    : BatchPolicy(runner_, context, plan.problem.record_size(),
                  search::polish_share(plan, kPolishEvaluations)),
      setup_(setup),
      judge_(judge_of(setup)),
      settles_early_(strategy == Strategy::automatic && plan.polish && !setup.is_sparse()),
      results_gpu_(context.results_gpu()),
      runner_(plan, context.observer,
              {.pack = {},
               .begin =
                   [this](const search::SwarmTask& task, std::span<double> /*head*/) {
                     return is_solved(packed_.sightings[task.row].status);
                   },
               .polish_evaluations = search::polish_share(plan, kPolishEvaluations)}),
      executor_(plan.device, plan.threads) {}

// A dense face that fits well has found the only basin there is, and needs no restart.
int ChunkSolver::more_searches(std::size_t face) {
  if (BatchPolicy::more_searches(face) == 0) return 0;
  const bool is_settled = settles_early_ && effort(face).searches > 0 &&
                          judge_.status(packed_.sightings[face], best(face).data()) == Status::ok;
  return is_settled ? 0 : 1;
}

void ChunkSolver::keep(std::size_t face, const Progress<double>& /*swarm*/,
                       std::span<const double> record) {
  effort(face).evaluations += static_cast<std::int64_t>(record[kEvaluations]);
  const double known = best(face)[kCost];
  if (std::isnan(known) || improves(record[kCost], known)) {
    std::ranges::copy(record, best(face).begin());
  }
}

Status ChunkSolver::status(std::size_t face) {
  const Sighting& sighting = packed_.sightings[face];
  if (!is_solved(sighting.status)) return sighting.status;
  return worse(sighting.status, judge_.status(sighting, best(face).data()));
}

Table ChunkSolver::describe(const Faces* faces, std::vector<Status>& statuses) {
  const FittedFaces fitted{
      .faces = faces, .first = first(), .sightings = packed_.sightings_there, .records = bests()};
  return pose_results(setup_, fitted, executor_, statuses, results_gpu_);
}

}  // namespace swarmfit::pose
