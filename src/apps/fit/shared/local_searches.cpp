#include "apps/fit/shared/local_searches.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/fit/chunk.hpp"

namespace swarmfit::fit {
namespace {

constexpr int kSearchesForAStart = 4;
constexpr std::size_t kMostStartingSearches = 64;

// A target is for the whole fit, and so is most of a deadline.
Settings for_local_searches(const Setup& whole) {
  constexpr double kShareOfTime = 0.25;
  Settings settings = whole.wishes;
  settings.device = whole.plan.device;
  settings.precision = whole.plan.precision;
  settings.stop.target.reset();
  if (settings.stop.seconds) *settings.stop.seconds *= kShareOfTime;
  return settings;
}

Plan for_starts(Plan plan) {
  plan.problem.rows = kMostStartingSearches;
  plan.seconds.reset();
  return plan;
}

}  // namespace

LocalSearches::LocalSearches(const Setup& whole, std::shared_ptr<const Samples> samples,
                             const runtime::Context& context)
    : whole_(whole),
      samples_(std::move(samples)),
      context_(context),
      held_(whole, for_local_searches(whole)),
      whole_values_(whole.model, ElementValues::Kind::values),
      held_values_(held_.model, ElementValues::Kind::values),
      runner_(for_starts(held_.plan), context.observer, swarm_work(held_, open_)),
      singles_(held_, open_, runner_, context) {
  open_.add(samples_);
}

void LocalSearches::hold(JointFit& joint) {
  const std::vector<double> values = whole_values_.at(
      joint.x(0).data(), samples_->constants(whole_.layout, joint.curve(0)).data());
  for (std::size_t e = 0; e < values.size(); ++e) {
    const int slot = whole_.model.parameters().placement(e).held;
    if (slot >= 0) held_.layout.common[slot] = values[e];
  }
}

// The two models order and scale their coordinates differently, so it goes by the values.
void LocalSearches::adopt(JointFit& joint, std::size_t i, std::span<const double> record) const {
  const std::vector<double> constants = samples_->constants(held_.layout, joint.curve(i));
  const std::vector<double> x = whole_.model.coordinates_of(
      held_values_.at(&record[kCoordinates], constants.data()), constants);
  for (const int k : whole_.model.locals()) joint.x(i)[k] = x[k];
  joint.set_cost(i, record[kCost]);
}

bool LocalSearches::start(JointFit& joint) {
  hold(joint);
  const int tries = is_global() ? kSearchesForAStart : 1;
  std::vector<SingleSearches::Search> searches;
  for (std::size_t i = 0; i < joint.count(); ++i) {
    for (int number = 0; number < tries; ++number) searches.push_back({joint.curve(i), number});
  }
  if (!singles_.run(searches, searches.size())) return false;
  for (std::size_t k = 0; k < searches.size(); ++k) {
    const std::span<const double> record = singles_.best(k);
    if (std::isfinite(record[kCost]) && !(joint.fit(k / tries).cost <= record[kCost])) {
      adopt(joint, k / tries, record);
    }
  }
  return true;
}

bool LocalSearches::search(JointFit& joint, std::span<Doubt> doubts, std::span<Effort> efforts,
                           bool& improves) {
  hold(joint);
  ChunkSolver solver(held_, held_.plan, context_);
  std::size_t i = 0;
  for (std::size_t first = 0; first < whole_.count();) {
    const std::size_t count = std::min(solver.most_in_a_chunk(), whole_.count() - first);
    const std::optional<FittedChunk> chunk = solver.search({first, count});
    if (!chunk) return false;
    for (; i < joint.count() && joint.curve(i) < first + count; ++i) {
      const std::size_t curve = joint.curve(i);
      const std::span<const double> record = chunk->record(curve - first);
      doubts[curve] = chunk->doubts[curve - first];
      efforts[curve].evaluations += chunk->efforts[curve - first].evaluations;
      const Summary& summary = samples_->summary(curve);
      const auto points = static_cast<double>(summary.points);
      const double found = whole_.as_squares(record[kCost], points);
      const double known = whole_.as_squares(joint.fit(i).cost, points);
      if (!std::isfinite(found) || known <= found || agree(found, known, summary)) continue;
      adopt(joint, i, record);
      improves = true;
    }
    first += count;
  }
  of_chunks_.add_phases(solver.timing());
  return true;
}

Timing LocalSearches::timing() const {
  Timing timing = singles_.outcome().timing;
  timing.add_phases(of_chunks_);
  return timing;
}

}  // namespace swarmfit::fit
