#include "apps/fit/shared/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "apps/fit/programs.hpp"

namespace swarmfit::fit {
namespace {

// A sample is confirmed once so large a share of its searches agree, or so many of a thorough
// number.
constexpr double kClearMajority = 0.75;
constexpr int kThoroughSearches = 64;
constexpr int kThoroughAgreement = 4;

// A cost up to this is within five standard errors of the candidate's.
double near_cost(const Setup& setup, const Candidate& candidate) {
  constexpr double kNearVariances = 25;
  return candidate.cost() +
         kNearVariances * Fit{setup, candidate.record, candidate.summary}.cost_of_an_error();
}

std::vector<double> shared_part(const Setup& setup, std::span<const double> record) {
  std::vector<double> part(setup.model.shared().size());
  std::ranges::transform(setup.model.shared(), part.begin(),
                         [&](int i) { return record[kCoordinates + i]; });
  return part;
}

bool is_elsewhere(const Setup& setup, const Candidate& one, const Candidate& other) {
  constexpr double kClearShare = 0.01;  // of a coordinate, and of its range if it is near 0
  return std::ranges::any_of(setup.model.shared(), [&](int i) {
    const Bounds& bounds = setup.bounds()[i];
    const double size =
        std::clamp(std::abs(one.x()[i]), kClearShare * bounds.width(), bounds.width());
    return std::abs(one.x()[i] - other.x()[i]) > kClearShare * size;
  });
}

}  // namespace

Candidate::Candidate(const Setup& setup, const JointFit& joint)
    : left_out(joint.left_out()),
      summary(joint.summary()),
      record(record_size(setup.parameters())) {
  std::size_t first = 0;
  while (first + 1 < joint.count() && std::isnan(joint.fit(first).cost)) ++first;
  const CurveFit fit = joint.fit(first);
  record[kCost] = summary.points > 0
                      ? setup.as_squares(joint.cost(), static_cast<double>(summary.points))
                      : infinity<double>();
  // Going by the values brings a phase back into its period, and an integer to its middle.
  const std::vector<double> constants = fit.samples->constants(setup.layout, fit.curve);
  const ElementValues values(setup.model, ElementValues::Kind::values);
  std::ranges::copy(
      setup.model.coordinates_of(values.at(fit.x.data(), constants.data()), constants),
      record.begin() + kCoordinates);
  // Terms are alike only if they share the same parameters.
  std::vector<double> ordered = record;
  setup.put_in_order(*fit.samples, fit.curve, ordered);
  if (std::ranges::is_permutation(shared_part(setup, ordered), shared_part(setup, record))) {
    record = std::move(ordered);
  }
}

const Candidate& Sample::best() const {
  return *std::ranges::min_element(candidates, &Candidate::is_better_than);
}

int Sample::agreeing() const {
  if (candidates.empty()) return 0;
  return static_cast<int>(
      std::ranges::count_if(candidates, std::bind_front(&Candidate::agrees_with, &best())));
}

bool Sample::is_confirmed() const {
  const auto searches = static_cast<int>(candidates.size());
  return (searches >= kSearchesInARound && agreeing() >= kClearMajority * searches) ||
         (searches >= kThoroughSearches && !is_in_doubt());
}

bool Sample::is_in_doubt() const { return agreeing() < kThoroughAgreement; }

std::vector<Candidate> finalists_of(const Setup& setup, std::vector<Candidate> candidates) {
  constexpr std::size_t kMostFinalists = 3;
  std::ranges::sort(candidates, &Candidate::is_better_than);
  const Candidate& best = candidates.front();
  const double near = near_cost(setup, best);
  std::vector<Candidate> finalists{best};
  for (const Candidate& candidate : candidates) {
    const bool is_near = candidate.left_out == best.left_out &&
                         (candidate.cost() <= near || candidate.agrees_with(best));
    if (!is_near || finalists.size() == kMostFinalists) break;
    const auto is_apart = [&](const Candidate& known) {
      return is_elsewhere(setup, known, candidate);
    };
    if (std::ranges::all_of(finalists, is_apart)) finalists.push_back(candidate);
  }
  return finalists;
}

bool is_clearly_better(const Setup& setup, const Candidate& one, const Candidate& other) {
  return one.left_out <= other.left_out && near_cost(setup, one) < other.cost() &&
         !one.agrees_with(other);
}

JointFit worst_curves_of(const Setup& setup, const Samples& samples, const JointFit& joint) {
  const double usual = joint.cost() / static_cast<double>(joint.summary().points);
  std::vector<std::pair<double, std::size_t>> excesses;
  for (std::size_t i = 0; i < joint.count(); ++i) {
    const auto points = static_cast<double>(samples.summary(joint.curve(i)).points);
    const double excess = joint.fit(i).cost - usual * points;
    if (!std::isnan(excess)) excesses.emplace_back(excess, i);
  }
  std::ranges::sort(excesses, std::greater());
  excesses.resize(std::min(excesses.size(), Sample::kCurves));

  std::vector<std::size_t> curves(excesses.size());
  std::ranges::transform(excesses, curves.begin(),
                         [&](const auto& excess) { return joint.curve(excess.second); });
  JointFit worst(setup, samples, std::move(curves), joint.fit(0).x);
  for (std::size_t k = 0; k < worst.count(); ++k) {
    const CurveFit fit = joint.fit(excesses[k].second);
    std::ranges::copy(fit.x, worst.x(k).begin());
    worst.set_cost(k, fit.cost);
  }
  return worst;
}

}  // namespace swarmfit::fit
