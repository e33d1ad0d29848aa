#include "apps/fit/shared/candidates.hpp"

#include <algorithm>
#include <cmath>

#include "apps/fit/programs.hpp"

namespace swarmfit::fit {
namespace {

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

std::vector<Candidate> finalists_of(const Setup& setup, std::vector<Candidate> candidates) {
  constexpr std::size_t kMostFinalists = 3;
  constexpr double kNearVariances = 25;
  std::ranges::stable_sort(candidates, &Candidate::is_better_than);
  const Candidate& best = candidates.front();
  const double near =
      best.cost() + kNearVariances * Fit{setup, best.record, best.summary}.cost_of_an_error();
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

}  // namespace swarmfit::fit
