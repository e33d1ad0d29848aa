#include "apps/fit/demands.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::fit {
namespace {

// As shares of a constant's cost: a fit that is exact, and one that explains nothing.
constexpr double kPerfect = 1e-20;
constexpr double kFlat = 0.99;
// Beyond this inflation of a variance, the data do not determine the parameters.
constexpr double kUndetermined = 1e12;

// The cost of a curve with few points scatters widely by chance.
double outlying_factor(const Setup& setup, const Summary& summary) {
  constexpr double kFarAbove = 3;
  const auto freedom = static_cast<double>(summary.points - setup.parameters());
  return std::max(kFarAbove, 15 / std::max(freedom, 1.0));
}

}  // namespace

bool agree(double a, double b, const Summary& summary) {
  constexpr double kShare = 1e-6;
  constexpr double kNoiseMargin = 100;
  const double lower = std::min(a, b);
  return std::abs(a - b) <=
         kShare * lower + kNoiseMargin * rounding_noise(lower, summary.rounding_cost);
}

// Each parameter takes a few variances from noise, and more if a search can place it freely.
double least_cost_of_noise(const Setup& setup, const Summary& summary) {
  constexpr double kVariancesOfAParameter = 3;
  if (summary.length > setup.layout.terms) return infinity<double>();
  const auto points = static_cast<double>(summary.points);
  const double by_chance = kVariancesOfAParameter * setup.parameters() + 2 * std::log(points);
  return std::max(1 - by_chance / points, 0.5) * summary.flat_cost;
}

// A likelihood ratio test. Among n points of noise the highest ratio is near 2 log n, and about one
// curve in a hundred passes the margin too.
bool has_bump(const Summary& summary) {
  constexpr double kMargin = 7;
  const auto points = static_cast<double>(summary.points);
  const double left = std::max(1 - summary.bump_gain / summary.flat_cost, 0.0);
  return -points * std::log(left) > 2 * std::log(points) + kMargin;
}

double Fit::noise() const {
  if (setup.scoring().knows_noise) return 1;
  return cost() / std::max(setup.searched_points(summary) - setup.parameters(), 1.0);
}

double Fit::cost_of_an_error() const {
  return setup.model.fits_sigma() ? cost() / setup.searched_points(summary) : noise();
}

// On a bound, the standard errors that say what is far do not hold.
bool Fit::is_matched_by(double rival) const {
  constexpr double kTwinVariances = 0.5;
  return (rival - cost() <= kTwinVariances * cost_of_an_error() && !is_degenerate()) ||
         agree(rival, cost(), summary);
}

bool Fit::is_perfect() const {
  return cost() <= kPerfect * summary.flat_cost || agree(cost(), 0, summary);
}

bool Fit::is_flat() const { return !is_perfect() && cost() > kFlat * summary.flat_cost; }

bool Fit::may_be_noise() const { return cost() > least_cost_of_noise(setup, summary); }

bool Fit::is_degenerate() const {
  const std::vector<Bounds>& bounds = setup.bounds();
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (is_at_bound(record[kCoordinates + i], bounds[i].lower, bounds[i].upper)) return true;
  }
  return !(record[kInflation] < kUndetermined);
}

bool Fit::is_far_from(std::span<const double> other) const {
  constexpr double kFarErrors = 10;
  constexpr double kLeastShare = 1e-3;
  const std::vector<Bounds>& bounds = setup.bounds();
  if (!(std::max(record[kInflation], other[kInflation]) < kUndetermined)) return false;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const std::size_t place = kCoordinates + i;
    double distance = std::abs(record[place] - other[place]);
    // The polish's box for a periodic parameter is four and a half periods wide.
    if (bounds[i].periodic) distance = std::abs(std::remainder(distance, bounds[i].width() / 4.5));
    const double variance =
        noise() * std::max(record[place + bounds.size()], other[place + bounds.size()]);
    if (!bounds[i].discrete && square(distance) > square(kFarErrors) * variance &&
        distance > kLeastShare * std::abs(record[place])) {
      return true;
    }
  }
  return false;
}

// Equal costs at different points are aliases of a frequency, or a sign that does not matter. The
// one nearer to the user's start is meant. Otherwise the broader minimum is the likelier, and after
// that the lower parameters come first, so that the seed does not decide.
bool Fit::wins_tie_with(std::span<const double> known, std::span<const double> starts) const {
  constexpr double kClearlyBroader = 4;
  constexpr double kClearlyApart = 1e-4;
  const std::vector<Bounds>& bounds = setup.bounds();
  const std::size_t size = bounds.size();
  double nearer = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const auto from_start = [&](double x) { return std::abs(x - starts[i]) / bounds[i].width(); };
    if (!is_number(starts[i])) continue;
    nearer += from_start(known[kCoordinates + i]) - from_start(record[kCoordinates + i]);
  }
  if (std::abs(nearer) > kClearlyApart) return nearer > 0;
  if (!(std::max(record[kInflation], known[kInflation]) < kUndetermined)) {
    return record[kCost] < known[kCost];
  }
  double broader = 1;
  for (std::size_t i = kCoordinates + size; i < kCoordinates + 2 * size; ++i) {
    broader *= record[i] / known[i];
  }
  if (broader > kClearlyBroader || broader < 1 / kClearlyBroader) return broader > 1;
  for (std::size_t i = 0; i < size; ++i) {
    const double lower = known[kCoordinates + i] - record[kCoordinates + i];
    if (std::abs(lower) > kClearlyApart * bounds[i].width()) return lower > 0;
  }
  return record[kCost] < known[kCost];
}

bool Demands::is_typical(const Fit& fit) const {
  const std::vector<Bounds>& bounds = fit.setup.bounds();
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const double variance = fit.record[kCoordinates + bounds.size() + i] * fit.per_point();
    if (variance > square(bounds[i].width())) return false;
  }
  return fit.share() <= typical_share && fit.per_point() <= typical_cost && !fit.is_degenerate();
}

// A weak curve has a high share, and a strong one may have a high cost. A wrong fit has both.
bool Demands::stands_out(const Fit& fit) const {
  const double factor = outlying_factor(fit.setup, fit.summary);
  return is_from_trial && !fit.is_perfect() && fit.per_point() > factor * typical_cost &&
         fit.share() > std::min(factor * typical_share, 0.5);
}

bool Demands::expects_noise(const Setup& setup, const Summary& summary) const {
  const double usual = std::max(typical_cost, noise_cost) * static_cast<double>(summary.points);
  return is_noise_common && !setup.model.fits_sigma() &&
         summary.flat_cost <= outlying_factor(setup, summary) * usual;
}

}  // namespace swarmfit::fit
