#include "apps/fit/chunk.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/fit/refiner.hpp"
#include "apps/fit/trial.hpp"
#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

// The refiner's evaluations for one of a few curves, and for one of many.
constexpr std::int64_t kThoroughRefinement = 1000;
constexpr std::int64_t kQuickRefinement = 100;
// Extended precision is too slow for longer curves.
constexpr std::size_t kMostExtendedPoints = 1000;
// A polish that used this share of its evaluations had probably not converged.
constexpr double kNearlySpent = 0.9;

constexpr double kWorkToRefineAPoint = 1e4;
constexpr double kWorkToDescribeACurve = 5000;

}  // namespace

ChunkSolver::ChunkSolver(const Setup& setup, const Plan& plan, const runtime::Context& context,
                         const std::optional<Demands>& demands)
    : setup_(setup),
      runner_(plan, context.observer, swarm_work(setup, curves_)),
      demands_(demands ? *demands : demands_for(setup, curves_, runner_, context)),
      policy_(setup, curves_, runner_, context, demands_),
      presenter_(setup),
      lines_(setup.plan) {
  // Other ranks get only searches, and no chunk.
  if (setup.shares_searches()) curves_.add(setup.dataset.stretch(0, setup.count()));
}

runtime::Piece ChunkSolver::solve(CurveChunk& chunk) {
  const std::size_t first = chunk.first;
  const std::size_t count = chunk.count;
  const int threads = runner_.swarms().plan().threads;
  curves_.clear();
  curves_.add(setup_.dataset.stretch(first, count, threads));
  const Samples& samples = curves_.with(first);
  runtime::Piece piece;
  if (!policy_.solve(first, count, setup_.count())) return piece;
  refine(first, count);
  if (runner_.swarms().plan().abandoned()) return piece;

  const std::size_t kept = kCoordinates + setup_.parameters();
  piece.statuses.resize(count);
  piece.records.resize(kept * count);
  const auto describe = [&](std::size_t row, CurveRow& curve) {
    presenter_.describe(samples, first + row, policy_.best(row), policy_.effort(row), curve);
    piece.statuses[row] = curve.status;
    std::copy_n(policy_.best(row).begin(), kept, &piece.records[row * kept]);
  };
  const double work = kWorkToDescribeACurve * static_cast<double>(count);
  piece.rows = curve_results(presenter_.parameters(), count, threads_for(work, threads), describe);
  return piece;
}

bool ChunkSolver::needs_extended(std::size_t curve, double cost) const {
  const Summary& summary = curves_.summary(curve);
  return setup_.count() <= kFewCurves && summary.points <= kMostExtendedPoints &&
         setup_.plan.polish && is_all_but_exact(cost, summary);
}

void ChunkSolver::refine(std::size_t first, std::size_t count) {
  const HostPhase phase(refining_ms_);
  const Plan& plan = runner_.swarms().plan();
  std::vector<std::size_t> rows;
  double points = 0;
  for (std::size_t row = 0; row < count; ++row) {
    const std::span<const double> record = policy_.best(row);
    const std::size_t length = curves_.summary(first + row).points;
    if (!std::isfinite(record[kCost])) continue;
    if (std::cmp_greater(length, setup_.layout.terms) ||
        needs_extended(first + row, record[kCost]) ||
        record[kEvaluations] > kNearlySpent * kPolishEvaluations ||
        !(record[kInflation] < kMostTrustedInflation)) {
      rows.push_back(row);
      points += static_cast<double>(length);
    }
  }
  const std::int64_t usual = setup_.count() <= kFewCurves ? kThoroughRefinement : kQuickRefinement;
  const int threads = threads_for(kWorkToRefineAPoint * points, plan.threads);
  in_parallel(rows.size(), threads, [&](std::size_t from, std::size_t to) {
    Refiner refiner(plan, curves_.with(first), setup_.layout, lines_);
    for (const std::size_t row : std::span(rows).subspan(from, to - from)) {
      if (plan.abandoned()) return;
      const std::span<double> record = policy_.best(row);
      std::int64_t& spent = policy_.effort(row).evaluations;
      const std::int64_t allowed =
          plan.polish ? std::min(usual, plan.evaluations.value_or(spent + usual) - spent) : 0;
      spent += refiner.refine(first + row, static_cast<int>(allowed),
                              needs_extended(first + row, record[kCost]), record);
    }
  });
}

search::Outcome ChunkSolver::outcome() const {
  search::Outcome outcome = policy_.outcome();
  outcome.timing.polish_ms += refining_ms_;
  return outcome;
}

}  // namespace swarmfit::fit
