// What a curve's best fit looks like, and what it must show for its searches to end.
#pragma once

#include <span>

#include "apps/fit/setup.hpp"

namespace swarmfit::fit {

// Whether two searches ended in the same minimum, as far as their costs can tell.
bool agree(double a, double b, const Summary& summary);

// What a fit of this curve might reach if the curve were pure noise.
double least_cost_of_noise(const Setup& setup, const Summary& summary);
// Whether some adjacent points lie further from the mean than noise would put them. It needs no
// search, so it tells which curves are worth many.
bool has_bump(const Summary& summary);

// A record of the polish, with its curve. Its cost is that of `Setup::as_squares`.
struct Fit {
  const Setup& setup;
  std::span<const double> record;
  const Summary& summary;

  [[nodiscard]] double cost() const { return record[kCost]; }
  [[nodiscard]] double per_point() const { return cost() / static_cast<double>(summary.points); }
  [[nodiscard]] double share() const { return cost() / summary.flat_cost; }  // of a constant's cost
  // What the record's variances are to be multiplied by.
  [[nodiscard]] double noise() const;
  // What the cost rises by when a parameter moves one standard error.
  [[nodiscard]] double cost_of_an_error() const;

  [[nodiscard]] bool is_perfect() const;
  // Searches that all miss a narrow feature agree too, on a fit that explains nothing.
  [[nodiscard]] bool is_flat() const;
  // The same allowing for what its parameters would explain of pure noise.
  [[nodiscard]] bool may_be_noise() const;
  // On a bound, or not determined by the data.
  [[nodiscard]] bool is_degenerate() const;
  // Whether another record lies many standard errors away.
  [[nodiscard]] bool is_far_from(std::span<const double> other) const;
  // Whether a minimum of that cost is as good within the noise.
  [[nodiscard]] bool is_matched_by(double rival) const;
  // Of two records with the same cost.
  [[nodiscard]] bool wins_tie_with(std::span<const double> known,
                                   std::span<const double> starts) const;
};

struct Demands {
  // The searches that must agree, on a fit that looks typical and on one that does not.
  int if_typical = 16;
  int if_odd = 16;
  // The searches after which a curve without a bump may be taken for noise.
  int if_noise = 0;
  bool is_noise_common = false;
  double noise_cost = 0;  // a constant's cost for each point, on the louder curves of noise
  // A typical fit's cost is at most this share of a constant's, and at most this for each point.
  double typical_share = 0;
  double typical_cost = 0;
  bool is_from_trial = false;

  [[nodiscard]] bool is_typical(const Fit& fit) const;
  [[nodiscard]] bool stands_out(const Fit& fit) const;
  // Whether a curve varies little enough to be noise, in a batch that has much.
  [[nodiscard]] bool expects_noise(const Setup& setup, const Summary& summary) const;
};

}  // namespace swarmfit::fit
