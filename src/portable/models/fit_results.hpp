// From a curve's record to its standard errors and its status.
#pragma once

#include "portable/models/cells.hpp"
#include "portable/models/fit_packing.hpp"

namespace swarmfit::fit {

// A fit is poor if it typically misses by this many known sigmas. Without those, it is poor if it
// costs this many times as much as a constant.
inline constexpr double kPoorSigmas = 5;
inline constexpr double kPoorFlatCosts = 2;
// With a standard deviation of this many times its range, the data say nothing of a parameter.
inline constexpr double kVagueRanges = 10;

struct Verdict {
  double noise;  // what the variances are multiplied by
  bool fits_poorly;
  double r2;
  double nllh;  // NaN if the noise is not known
};

// How a fit's cost is to be read.
struct Scoring {
  int unknowns;  // the free parameters, less the equalities among them
  bool knows_noise;
  bool has_counts;

  // For least squares and counts.
  [[nodiscard]] SWARMFIT_MATH Verdict judge(const Summary& summary, double cost) const {
    const auto points = static_cast<double>(summary.points);
    const double r2 = summary.null_cost > 0 ? 1 - cost / summary.null_cost : not_a_number();
    if (knows_noise) {
      return {1, cost > square(double{kPoorSigmas}) * points, r2,
              cost / 2 + summary.log_scale + (has_counts ? 0 : points * kLogOfTwoPi / 2)};
    }
    return {points > unknowns ? cost / (points - unknowns) : not_a_number(),
            cost > kPoorFlatCosts * summary.flat_cost && summary.flat_cost > 0, r2, not_a_number()};
  }
};

// A value that a curve's own bounds give to a coordinate, and its slope in that coordinate.
struct Scaled {
  double value;
  double slope;
};

enum Statistic : unsigned char { kPoints, kR2, kAic, kNllh, kStatistics };

// A parameter, or one element of a vector.
struct Reported {
  int coordinate;  // negative if it is fixed
  bool is_discrete;
  bool has_log_scale;
  double width;  // of its axis
  Edges edges;
};

// The columns of numbers are the cost, each value with its standard error, these, the statistics,
// and each derived value with its standard error.
struct Counts {
  double evaluations;
  double searches;
  double agreeing;
};

// The stage that describes a chunk of curves: see backends/executor.hpp.
struct DescribeCurves {
  static constexpr bool kHasTeams = false;

  int parameters;  // that are free
  int elements;
  const Reported* reported;
  Scoring scoring;
  Array<bool, kStatistics> shows;  // a parameter may have taken a statistic's name
  Status without_cost;
  const Summary* summaries;
  const double* records;
  int record_pitch;
  const Counts* counts;
  const double* values;     // of each curve's elements; null if they are its coordinates
  const Verdict* verdicts;  // null if the cost gives them
  const Scaled* scaled;     // of each curve's elements; null unless bounds come from the data
  const double* derived;
  int derived_columns;
  Status* statuses;
  Cells cells;

  SWARMFIT_MATH void run(int curve) const {
    const double* record = records + static_cast<long long>(curve) * record_pitch;
    const Status of_data = summaries[curve].status;
    if (of_data != Status::ok || !is_finite(record[kCost])) {
      statuses[curve] = of_data != Status::ok ? of_data : without_cost;
      cells.leave_empty(curve);
      return;
    }
    const double cost = cells.at(curve, 0) = record[kCost];
    const Verdict verdict =
        verdicts != nullptr ? verdicts[curve] : scoring.judge(summaries[curve], cost);
    statuses[curve] = estimate(curve, record, verdict);

    int column = 1 + 2 * elements;
    cells.at(curve, column++) = counts[curve].evaluations;
    cells.at(curve, column++) = counts[curve].searches;
    cells.at(curve, column++) = counts[curve].agreeing;
    const auto points = static_cast<double>(summaries[curve].points);
    const double misfit =
        is_number(verdict.nllh) ? 2 * verdict.nllh : points * logarithm(cost / points);
    const double aic = is_finite(misfit) ? 2 * scoring.unknowns + misfit : not_a_number();
    const Array<double, kStatistics> statistics{{points, verdict.r2, aic, verdict.nllh}};
    for (int i = 0; i < kStatistics; ++i) {
      if (shows[i]) cells.at(curve, column++) = statistics[i];
    }
    for (int i = 0; i < derived_columns; ++i) {
      cells.at(curve, column++) = derived[static_cast<long long>(curve) * derived_columns + i];
    }
  }

  // Fills in the values and their standard errors, and judges them.
  SWARMFIT_MATH Status estimate(int curve, const double* record, const Verdict& verdict) const {
    bool is_open = false;
    bool is_vague = false;
    bool at_bound = false;
    for (int i = 0; i < elements; ++i) {
      const Reported& element = reported[i];
      const double value = values != nullptr ? values[static_cast<long long>(curve) * elements + i]
                                             : record[kCoordinates + element.coordinate];
      double sd = element.coordinate < 0 ? 0 : not_a_number();
      if (element.coordinate >= 0 && !element.is_discrete) {
        const double variance = record[kCoordinates + parameters + element.coordinate];
        is_open = is_open || magnitude(variance) == infinity<double>();
        if (is_finite(variance)) sd = square_root(greater(0.0, verdict.noise) * variance);
        is_vague = is_vague || sd > kVagueRanges * element.width;
        if (element.has_log_scale) sd *= value;
      }
      bool is_held = element.edges.are_reached_by(value);
      // Where a bound holds a rate at 0, Fisher's information is infinite, and says nothing. The
      // polish only creeps up to such a bound.
      if (scoring.has_counts && element.coordinate >= 0) {
        constexpr double kNegligibleErrors = 1e-3;
        const Edges& edges = element.edges;
        is_held |= edges.lower < edges.upper && value - edges.lower < kNegligibleErrors * sd;
        if (is_held) sd = not_a_number();
      }
      at_bound = at_bound || is_held;
      const Scaled shown = scaled != nullptr ? scaled[static_cast<long long>(curve) * elements + i]
                                             : Scaled{value, 1};
      cells.at(curve, 1 + 2 * i) = shown.value;
      cells.at(curve, 2 + 2 * i) = sd * shown.slope;
    }

    // A bound explains a poor fit, and the wide errors that come with one.
    if (is_open) return Status::unidentifiable;
    if (at_bound) return Status::at_bound;
    if (verdict.fits_poorly) return Status::poor_fit;
    return is_vague ? Status::unidentifiable : Status::ok;
  }
};

}  // namespace swarmfit::fit
