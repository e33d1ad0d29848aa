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
constexpr long long kMostExtendedPoints = 1000;
// A polish that used this share of its evaluations had probably not converged.
constexpr double kNearlySpent = 0.9;

constexpr double kWorkToRefineAPoint = 1e4;

// A later round has few searches, and should not wake a GPU or many threads for a handful. Workers
// need no such care, since the others go on meanwhile.
constexpr std::size_t kBatchesInAChunk = 4;

}  // namespace

ChunkSolver::ChunkSolver(const Setup& setup, const Plan& plan, const runtime::Context& context,
                         const std::optional<Demands>& demands)
    : setup_(setup),
      runner_(plan, context.observer, swarm_work(setup, curves_)),
      demands_(demands ? *demands : demands_for(setup, curves_, runner_, context)),
      policy_(setup, curves_, runner_, context, demands_),
      presenter_(setup),
      executor_(setup.dataset.suits_gpu(setup.layout) ? plan.device : Device{DeviceKind::cpu},
                plan.threads),
      results_gpu_(context.results_gpu()) {
  // Other ranks get only searches, and no chunk.
  if (setup.shares_searches()) curves_.add(setup.dataset.stretch(0, setup.count()));
}

FittedChunk ChunkSolver::open(const CurveChunk& chunk) {
  curves_.clear();
  executor_.clear();
  FittedChunk fitted;
  fitted.first = chunk.first;
  if (executor_.is_gpu()) {
    packed_ = setup_.dataset.pack_on_gpu(&setup_.layout, chunk.first, chunk.count, executor_);
    curves_.add(chunk.first, packed_.summaries);
    runner_.use_packed_rows(packed_.rows);
    fitted.summaries = packed_.summaries_there;
  } else {
    curves_.add(setup_.dataset.stretch(chunk.first, chunk.count, executor_.threads()));
    fitted.samples = &curves_.with(chunk.first);
    fitted.summaries = &fitted.samples->summary(chunk.first);
  }
  return fitted;
}

std::size_t ChunkSolver::most_in_a_chunk() {
  const bool has_workers = runner_.swarms().plan().workers.count > 0;
  return runner_.swarms().backend().capacity() * (has_workers ? 1 : kBatchesInAChunk);
}

std::optional<FittedChunk> ChunkSolver::search(const CurveChunk& chunk) {
  FittedChunk fitted = open(chunk);
  if (!policy_.solve(chunk.first, chunk.count, setup_.count())) return std::nullopt;
  doubts_ = doubts(chunk);
  refine(chunk);
  if (runner_.swarms().plan().abandoned()) return std::nullopt;
  fitted.doubts = doubts_;
  fitted.records = policy_.bests();
  fitted.efforts = policy_.efforts();
  return fitted;
}

runtime::Piece ChunkSolver::solve(CurveChunk& chunk) {
  const std::optional<FittedChunk> fitted = search(chunk);
  return fitted ? presenter_.describe(*fitted, executor_, results_gpu_) : runtime::Piece();
}

// Only the rows that are few, or in doubt anyway, are worth a look for overflow.
std::vector<Doubt> ChunkSolver::doubts(const CurveChunk& chunk) {
  std::vector<Doubt> found(chunk.count);
  std::vector<std::size_t> suspects;
  for (std::size_t row = 0; row < chunk.count; ++row) {
    found[row] = policy_.doubt(row);
    const bool is_suspect = found[row] != Doubt::none || setup_.count() <= kFewCurves;
    if (is_suspect && std::isfinite(policy_.best(row)[kCost])) suspects.push_back(row);
  }
  if (executor_.is_gpu()) fetch_points(chunk, suspects);
  for (const std::size_t row : suspects) {
    if (is_against_overflow(chunk.first + row, policy_.best(row))) found[row] = Doubt::overflow;
  }
  return found;
}

bool ChunkSolver::is_against_overflow(std::size_t curve, std::span<const double> record) const {
  constexpr double kStep = 1e-4;
  const std::vector<Bounds>& bounds = setup_.bounds();
  std::vector<double> row(setup_.plan.problem.form.row_size());
  curves_.with(curve).pack(setup_.layout, curve, row);
  const std::span<const double> x = record.subspan(kCoordinates, bounds.size());
  for (const double way : {-1.0, 1.0}) {
    std::vector<double> near(x.begin(), x.end());
    for (std::size_t i = 0; i < near.size(); ++i) {
      // Unequal steps keep the direction from lying along the wall.
      const double share = way * std::cos(1.0 + 2.0 * static_cast<double>(i));
      const double moved = x[i] + share * kStep * std::abs(x[i]);
      if (!bounds[i].discrete && moved > bounds[i].lower && moved < bounds[i].upper)
        near[i] = moved;
    }
    if (!std::isfinite(setup_.lines->evaluate(near.data(), row.data(), nullptr, nullptr)))
      return true;
  }
  return false;
}

// The refiner needs on the host what only the GPU has so far.
void ChunkSolver::fetch_points(const CurveChunk& chunk, std::span<const std::size_t> rows) {
  constexpr std::size_t kMostSingleReadings = 64;
  if (rows.size() > kMostSingleReadings) {
    curves_.add(setup_.dataset.stretch(chunk.first, chunk.count, executor_.threads()));
    return;
  }
  for (const std::size_t row : rows) curves_.add(setup_.dataset.stretch(chunk.first + row, 1));
}

bool ChunkSolver::needs_extended(std::size_t curve, double cost) const {
  const Summary& summary = curves_.summary(curve);
  return setup_.count() <= kFewCurves && summary.points <= kMostExtendedPoints &&
         setup_.plan.polish && !setup_.options.function && !setup_.model.equations() &&
         !setup_.model.fits_sigma() && is_all_but_exact(cost, summary);
}

// With constraints, every search has been refined already.
bool ChunkSolver::needs_refining(std::size_t curve, std::span<const double> record) const {
  return !setup_.constraints &&
         (curves_.summary(curve).length > setup_.layout.terms ||
          needs_extended(curve, record[kCost]) ||
          record[kEvaluations] > kNearlySpent * setup_.polish_evaluations() ||
          (setup_.model.equations() && setup_.count() <= kFewCurves) ||
          !(record[kInflation] < kMostTrustedInflation));
}

// It also gives every record its true cost again.
void ChunkSolver::refine(const CurveChunk& chunk) {
  const std::size_t first = chunk.first;
  const HostPhase phase(refining_ms_);
  const Plan& plan = runner_.swarms().plan();
  std::vector<std::size_t> rows;
  double points = 0;
  for (std::size_t row = 0; row < chunk.count; ++row) {
    const std::span<double> record = policy_.best(row);
    const Summary& summary = curves_.summary(first + row);
    if (!std::isfinite(record[kCost])) continue;
    if (needs_refining(first + row, record)) {
      rows.push_back(row);
      points += static_cast<double>(summary.points);
    } else if (setup_.model.fits_sigma()) {
      record[kCost] = setup_.from_squares(record[kCost], setup_.searched_points(summary));
    }
  }
  if (executor_.is_gpu()) fetch_points(chunk, rows);
  const std::int64_t usual = setup_.count() <= kFewCurves && !setup_.model.equations()
                                 ? kThoroughRefinement
                                 : kQuickRefinement;
  const int threads = threads_for(kWorkToRefineAPoint * points, plan.threads);
  in_parallel(rows.size(), threads, [&](std::size_t from, std::size_t to) {
    for (const std::size_t row : std::span(rows).subspan(from, to - from)) {
      if (plan.abandoned()) return;
      const std::span<double> record = policy_.best(row);
      const std::size_t curve = first + row;
      std::int64_t& spent = policy_.effort(row).evaluations;
      const bool may_move = plan.polish && !policy_.is_noise(row);
      const std::int64_t allowed =
          may_move ? std::min(usual, plan.evaluations.value_or(spent + usual) - spent) : 0;
      Refiner refiner(setup_, curves_.with(curve), curve, needs_extended(curve, record[kCost]));
      refiner.heed(plan.interrupt);
      spent += refiner.refine(static_cast<int>(allowed), record);
    }
  });
}

search::Outcome ChunkSolver::outcome() const {
  search::Outcome outcome = policy_.outcome();
  outcome.timing.polish_ms += refining_ms_;
  return outcome;
}

}  // namespace swarmfit::fit
