#include "apps/fit/chunk.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "apps/fit/refiner.hpp"
#include "base/parallel.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::fit {
namespace {

// A round takes no more, so that its list stays small however many restarts a job asks for.
constexpr std::size_t kMostSearchesInARound = 1 << 20;

// Equal costs at different points are aliases of a frequency, or peaks that have swapped names. The
// broader minimum is the likelier, and after that the lower parameters come first, so that the seed
// does not decide.
bool wins_tie(const Setup& setup, std::span<const double> record, std::span<const double> known) {
  const std::vector<Bounds>& bounds = polish_of(setup.plan.problem).bounds;
  const std::size_t size = bounds.size();
  double broader = 1;
  for (std::size_t i = kCoordinates + size; i < kCoordinates + 2 * size; ++i) {
    broader *= record[i] / known[i];
  }
  if (!(std::max(record[kInflation], known[kInflation]) < 1e12))
    return record[kCost] < known[kCost];
  if (broader > 4 || broader < 0.25) return broader > 1;
  for (std::size_t i = 0; i < size; ++i) {
    const double lower = known[kCoordinates + i] - record[kCoordinates + i];
    if (std::abs(lower) > 1e-4 * (bounds[i].upper - bounds[i].lower)) return lower > 0;
  }
  return record[kCost] < known[kCost];
}

}  // namespace

ChunkSolver::ChunkSolver(const Setup& setup, Searcher& searcher, const Policy& policy)
    : setup_(setup),
      searcher_(searcher),
      policy_(policy),
      presenter_(setup),
      lines_(setup.plan),
      record_size_(setup.plan.problem.record_size()) {}

std::span<double> ChunkSolver::best(std::size_t row) {
  return std::span(bests_).subspan(row * record_size_, record_size_);
}

void ChunkSolver::solve(std::size_t first, std::size_t count, Chunk& chunk) {
  first_ = first;
  standings_.assign(count, {});
  bests_.resize(count * record_size_);
  chunk.results = {};
  searcher_.engine().allot(first, count, setup_.count());
  if (!search() && searcher_.engine().plan().abandoned()) return;
  refine();
  if (!searcher_.engine().plan().abandoned()) write_results(chunk);
}

bool ChunkSolver::search() {
  std::vector<std::size_t> open(standings_.size());
  std::iota(open.begin(), open.end(), 0);
  searches_.clear();
  std::size_t done = 0;
  bool is_first = true;
  const checkpoint::Kept kept(searcher_.engine().observer().checkpoint, "curves",
                              std::array{first_, standings_.size()}, standings_, bests_, open,
                              searches_, done, is_first);
  const auto take = [&](std::size_t place, std::span<const double> record,
                        std::int64_t evaluations) {
    standings_[searches_[place].curve - first_].evaluations +=
        evaluations + static_cast<std::int64_t>(record[kEvaluations]);
    keep(searches_[place], record);
  };
  for (; is_first || !searcher_.engine().out_of_time(); is_first = false) {
    if (searches_.empty() && !plan_round(open, is_first)) break;
    if (!searcher_.run(searches_, done, take, is_first && first_ == 0)) return false;
    searches_.clear();
    done = 0;
  }
  return true;
}

// Drops the curves that are settled, and lists searches for the rest. False if none is left.
bool ChunkSolver::plan_round(std::vector<std::size_t>& open, bool is_first) {
  std::vector<int> wanted(standings_.size());
  const int threads = threads_for(1000.0 * static_cast<double>(open.size()), setup_.plan.threads);
  in_parallel(open.size(), threads, [&](std::size_t first, std::size_t last) {
    for (const std::size_t row : std::span(open).subspan(first, last - first)) {
      const Summary& summary = setup_.samples.summary(first_ + row);
      if (summary.status != Status::ok) continue;
      wanted[row] = policy_.more_searches(standings_[row], best(row), summary);
    }
  });
  std::erase_if(open, [&](std::size_t row) { return wanted[row] == 0; });
  if (open.empty()) return false;

  // Under a deadline every curve is searched once before any is searched again.
  search::Engine& engine = searcher_.engine();
  const std::size_t at_once = engine.backend().capacity() * engine.observer().ranks();
  std::size_t most =
      setup_.is_plain() ? kMostSearchesInARound / open.size() + 1 : wanted.max_size();
  if (setup_.plan.seconds) most = is_first ? 1 : at_once / open.size() + 1;
  for (const std::size_t row : open) {
    const auto count = static_cast<int>(std::min<std::size_t>(wanted[row], most));
    for (int i = 0; i < count; ++i)
      searches_.push_back({first_ + row, standings_[row].searches + i});
  }
  return true;
}

void ChunkSolver::keep(const Search& search, std::span<const double> record) {
  Standing& standing = standings_[search.curve - first_];
  const std::span<double> known = best(search.curve - first_);
  const bool is_first = standing.searches++ == 0 || !std::isfinite(known[kCost]);
  const bool agrees =
      !is_first && agree(record[kCost], known[kCost], setup_.samples.summary(search.curve));
  if (agrees) ++standing.agreeing;
  const bool is_tie = agrees && setup_.plan.polish;
  if (is_tie ? !wins_tie(setup_, record, known)
             : !is_first && !improves(record[kCost], known[kCost]))
    return;
  if (!agrees) standing.agreeing = std::isfinite(record[kCost]) ? 1 : 0;
  std::ranges::copy(record, known.begin());
}

bool ChunkSolver::needs_extended(std::size_t row) {
  const Summary& summary = setup_.samples.summary(first_ + row);
  return setup_.count() <= kFewCurves && summary.points <= 1000 && setup_.plan.polish &&
         is_all_but_exact(best(row)[kCost], summary);
}

void ChunkSolver::refine() {
  const HostPhase phase(refining_ms_);
  const Plan& plan = searcher_.engine().plan();
  std::vector<std::size_t> rows;
  double points = 0;
  for (std::size_t row = 0; row < standings_.size(); ++row) {
    const std::span<const double> record = best(row);
    const std::size_t length = setup_.samples.summary(first_ + row).points;
    if (standings_[row].searches == 0 || !std::isfinite(record[kCost])) continue;
    if (std::cmp_greater(length, setup_.layout.terms) || needs_extended(row) ||
        record[kEvaluations] > 0.9 * kPolishEvaluations ||
        !(record[kInflation] < kMostTrustedInflation)) {
      rows.push_back(row);
      points += static_cast<double>(length);
    }
  }
  in_parallel(
      rows.size(), threads_for(1e4 * points, plan.threads),
      [&](std::size_t first, std::size_t last) {
        Refiner refiner(plan, setup_.samples, setup_.layout, lines_);
        for (const std::size_t row : std::span(rows).subspan(first, last - first)) {
          if (plan.abandoned()) return;
          std::int64_t& spent = standings_[row].evaluations;
          const std::int64_t usual = setup_.count() <= kFewCurves ? 1000 : 100;
          const std::int64_t allowed =
              plan.polish ? std::min(usual, plan.evaluations.value_or(spent + usual) - spent) : 0;
          spent += refiner.refine(first_ + row, static_cast<int>(allowed), needs_extended(row),
                                  best(row));
        }
      });
}

void ChunkSolver::write_results(Chunk& chunk) {
  const std::size_t count = standings_.size();
  const std::size_t kept = kCoordinates + setup_.parameters();

  chunk.statuses.resize(count);
  chunk.bests.resize(kept * count);
  const int threads = threads_for(5000.0 * static_cast<double>(count), setup_.plan.threads);
  const auto describe = [&](std::size_t row, CurveRow& curve) {
    presenter_.describe(first_ + row, best(row), standings_[row], curve);
    chunk.statuses[row] = curve.status;
    std::copy_n(best(row).begin(), kept, &chunk.bests[row * kept]);
  };
  chunk.results.set(curve_results(presenter_.parameters(), count, threads, describe));
}

}  // namespace swarmfit::fit
