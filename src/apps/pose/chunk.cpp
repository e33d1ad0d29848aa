#include "apps/pose/chunk.hpp"

#include <algorithm>
#include <cmath>

#include "apps/pose/polish.hpp"

namespace swarmfit::pose {

ChunkSolver::ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
                         const runtime::Context& context)
    : BatchPolicy(runner_, context, record_size(setup.polish.modes),
                  search::polish_share(plan, kPolishEvaluations)),
      setup_(setup),
      judge_(judge_of(setup)),
      settles_early_(strategy == Strategy::automatic && plan.polish && !setup.is_sparse()),
      seeks_inliers_(strategy == Strategy::automatic && plan.polish && !plan.evaluations &&
                     setup.options.loss != Loss::squares),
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
    std::copy_n(record.begin(), best(face).size(), best(face).begin());
    if (setup_.polish.reports_twin) effort(face).rival = record.back();
  }
}

Status ChunkSolver::status(std::size_t face) {
  const Sighting& sighting = packed_.sightings[face];
  if (!is_solved(sighting.status)) return sighting.status;
  return worse(sighting.status, judge_.status(sighting, best(face).data()));
}

Doubt ChunkSolver::doubt(std::size_t face) {
  const Effort& spent = effort(face);
  if (std::isfinite(spent.rival) && is_solved(status(face))) return Doubt::twin;
  if (setup_.has_front && judge_.looks_away(best(face).data()) && status(face) > Status::poor_fit) {
    return Doubt::twin;
  }
  // A face that has not settled wants all its restarts, and a budget may have left it fewer.
  const bool has_budget = plan().evaluations || plan().seconds;
  if (!has_budget || spent.stop == Stop::target || spent.searches > plan().restarts) {
    return Doubt::none;
  }
  const Status verdict = status(face);
  return !is_solved(verdict) || (settles_early_ && verdict == Status::ok) ? Doubt::none
                                                                          : Doubt::cut_short;
}

checkpoint::Piece ChunkSolver::describe(const Faces* faces) {
  checkpoint::Piece piece;
  for (std::size_t face = 0; face < count(); ++face) piece.doubts.push_back(doubt(face));
  const FittedFaces fitted{.faces = faces,
                           .first = first(),
                           .sightings = judged_,
                           .records = bests(),
                           .doubts = piece.doubts};
  piece.rows = pose_results(setup_, fitted, executor_, piece.statuses, results_gpu_);
  return piece;
}

}  // namespace swarmfit::pose
