// Local quadratic regression with an adaptive window. Parabolas are fitted around each reading,
// over windows of several widths. Each width is weighted by Stein's unbiased estimate of its
// squared error (1981), summed over the neighbourhood. A width of zero leaves the reading alone,
// and wins wherever the motion is fast.
#include "apps/pose/tracking/filter.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "portable/numeric/scalar.hpp"

namespace swarmfit::pose::tracking {
namespace {

using Run = std::span<const Reading>;  // with no gap or cut inside

constexpr std::array<std::size_t, 7> kHalfWidths{0, 2, 3, 5, 8, 13, 21};
constexpr std::size_t kRiskHalfWidth = kFilterReach - kHalfWidths.back();

constexpr double kLongestGap = 5;  // in usual steps of time
// A cut is a step far beyond both the noise and the steps next to it.
constexpr double kCutDeviations = 5;
constexpr double kCutRatio = 3;
// Scatter beyond this multiple of the readings' own variances is taken for motion.
constexpr double kMostScatter = 1.5;

struct Window {
  Window(std::size_t centre, std::size_t half_width, std::size_t size)
      : first(centre - std::min(centre, half_width)),
        last(std::min(size, centre + half_width + 1)) {}

  std::size_t first;
  std::size_t last;
};

struct LocalFit {
  double shift;     // from the reading to the parabola
  double leverage;  // the reading's own share in the fit, and the share of its variance left
};

LocalFit fit_parabola(Run run, std::size_t centre, std::size_t half_width) {
  const Window window(centre, half_width, run.size());
  if (window.last - window.first <= 3) return {0, 1};
  const Reading& own = run[centre];
  const double duration = run[window.last - 1].time - run[window.first].time;

  std::array<double, 5> m{};  // weighted sums of powers of time
  std::array<double, 3> b{};  // the same, times the value
  for (const Reading& reading : run.subspan(window.first, window.last - window.first)) {
    const double time = (reading.time - own.time) / duration;
    double term = own.variance / reading.variance;
    for (std::size_t power = 0; power < m.size(); ++power, term *= time) {
      m[power] += term;
      if (power < b.size()) b[power] += term * (reading.value - own.value);
    }
  }
  // Only the constant term is wanted, so the first line of the inverse will do.
  const std::array cofactors{m[2] * m[4] - m[3] * m[3], m[2] * m[3] - m[1] * m[4],
                             m[1] * m[3] - m[2] * m[2]};
  const double determinant = cofactors[0] * m[0] + cofactors[1] * m[1] + cofactors[2] * m[2];
  if (!(determinant > 0)) return {0, 1};
  return {(cofactors[0] * b[0] + cofactors[1] * b[1] + cofactors[2] * b[2]) / determinant,
          cofactors[0] / determinant};
}

double usual_interval(Run readings) {
  std::vector<double> intervals;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    intervals.push_back(readings[i].time - readings[i - 1].time);
  }
  std::ranges::sort(intervals);
  return intervals.empty() ? 0 : intervals[(intervals.size() - 1) / 2];
}

std::vector<Run> split_at_gaps_and_cuts(Run readings) {
  const double longest = kLongestGap * usual_interval(readings);
  const auto step = [&](std::size_t i) {
    return i > 0 && i < readings.size() ? std::abs(readings[i].value - readings[i - 1].value) : 0;
  };
  const auto breaks_before = [&](std::size_t i) {
    const double noise = std::sqrt(readings[i].variance + readings[i - 1].variance);
    return readings[i].time - readings[i - 1].time > longest ||
           step(i) >
               std::max({kCutDeviations * noise, kCutRatio * step(i - 1), kCutRatio * step(i + 1)});
  };
  std::vector<Run> runs;
  for (std::size_t first = 0, i = 1; i <= readings.size(); ++i) {
    if (i < readings.size() && !breaks_before(i)) continue;
    runs.push_back(readings.subspan(first, i - first));
    first = i;
  }
  return runs;
}

// The share of the readings' variances that is independent from one reading to the next. The rest
// is a lasting error, such as the model's. Smoothing cannot remove that, and would only flatten the
// motion.
double scatter_of(const std::vector<Run>& runs) {
  constexpr double kWild = 9;  // an outlier counts as three standard deviations at most
  double found = 0;
  double expected = 0;
  for (const Run run : runs) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      const LocalFit fit = fit_parabola(run, i, kHalfWidths[1]);
      found += std::min(square(fit.shift) / run[i].variance, kWild);
      expected += 1 - fit.leverage;
    }
  }
  return expected > 0 ? std::min(found / expected, kMostScatter) : 0;
}

void smooth_run(Run run, double scatter, std::vector<Reading>& results) {
  constexpr std::size_t kWidths = kHalfWidths.size();
  std::vector<std::array<LocalFit, kWidths>> fits(run.size());
  std::vector<std::array<double, kWidths>> risks(run.size());  // in units of the noise's variance
  for (std::size_t i = 0; i < run.size(); ++i) {
    for (std::size_t k = 0; k < kWidths; ++k) {
      const LocalFit fit = fits[i][k] = fit_parabola(run, i, kHalfWidths[k]);
      risks[i][k] = square(fit.shift) / (scatter * run[i].variance) + 2 * fit.leverage - 1;
    }
  }

  for (std::size_t i = 0; i < run.size(); ++i) {
    const Window window(i, kRiskHalfWidth, run.size());
    std::array<double, kWidths> risk{};
    for (std::size_t j = window.first; j < window.last; ++j) {
      for (std::size_t k = 0; k < kWidths; ++k) risk[k] += risks[j][k];
    }
    // Akaike's weights. Picking the best width outright would jump whenever the choice changes.
    const double least = std::ranges::min(risk);
    const auto count = static_cast<double>(window.last - window.first);
    double total = 0;
    double shift = 0;
    double left = 0;
    for (std::size_t k = 0; k < kWidths; ++k) {
      const double weight = std::exp((least - risk[k]) / 2);
      total += weight;
      shift += weight * fits[i][k].shift;
      left += weight * std::min(std::max(fits[i][k].leverage, risk[k] / count), 1.0);
    }
    const double removed = std::min(scatter, 1.0) * (1 - left / total);
    results.push_back({run[i].time, run[i].value + shift / total, run[i].variance * (1 - removed)});
  }
}

}  // namespace

std::vector<Reading> smooth(std::span<const Reading> readings) {
  constexpr double kLeastScatter = 1e-12;
  const std::vector<Run> runs = split_at_gaps_and_cuts(readings);
  const double scatter = std::max(scatter_of(runs), kLeastScatter);
  std::vector<Reading> results;
  for (const Run run : runs) smooth_run(run, scatter, results);
  return results;
}

}  // namespace swarmfit::pose::tracking
