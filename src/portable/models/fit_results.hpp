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
};

// A parameter, or one element of a vector.
struct Reported {
  int coordinate;  // negative if it is fixed
  bool is_discrete;
  bool has_log_scale;
  double width;  // of its axis
  Edges edges;
};

// The columns of numbers are the cost, each value with its standard error, and then these.
struct Counts {
  double evaluations;
  double searches;
  double agreeing;
};

// The stage that describes a chunk of curves: see backends/executor.hpp.
struct DescribeCurves {
  static constexpr bool kHasTeams = false;

  SWARMFIT_MATH static constexpr int columns(int elements) { return 1 + 2 * elements + 3; }

  int parameters;  // that are free
  int elements;
  const Reported* reported;
  bool knows_noise;
  bool has_counts;
  const Summary* summaries;
  const double* records;
  int record_pitch;
  const Counts* counts;
  const double* values;     // of each curve's elements; null if they are its coordinates
  const Verdict* verdicts;  // null if the cost gives them
  Status* statuses;
  Cells cells;

  SWARMFIT_MATH void run(int curve) const {
    const double* record = records + static_cast<long long>(curve) * record_pitch;
    const Status of_data = summaries[curve].status;
    if (of_data != Status::ok || !is_finite(record[kCost])) {
      statuses[curve] = worse(of_data, Status::not_finite);
      cells.leave_empty(curve);
      return;
    }
    cells.at(curve, 0) = record[kCost];
    statuses[curve] = estimate(curve, record);
    cells.at(curve, 1 + 2 * elements) = counts[curve].evaluations;
    cells.at(curve, 2 + 2 * elements) = counts[curve].searches;
    cells.at(curve, 3 + 2 * elements) = counts[curve].agreeing;
  }

  [[nodiscard]] SWARMFIT_MATH Verdict judge(const Summary& summary, double cost) const {
    const auto points = static_cast<double>(summary.points);
    if (knows_noise) return {1, cost > square(double{kPoorSigmas}) * points};
    return {points > parameters ? cost / (points - parameters) : not_a_number(),
            cost > kPoorFlatCosts * summary.flat_cost && summary.flat_cost > 0};
  }

  // Fills in the values and their standard errors, and judges them.
  SWARMFIT_MATH Status estimate(int curve, const double* record) const {
    const auto [noise, fits_poorly] =
        verdicts != nullptr ? verdicts[curve] : judge(summaries[curve], record[kCost]);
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
        if (is_finite(variance)) sd = square_root(greater(0.0, noise) * variance);
        is_vague = is_vague || sd > kVagueRanges * element.width;
        if (element.has_log_scale) sd *= value;
      }
      bool is_held = element.edges.are_reached_by(value);
      // Where a bound holds a rate at 0, Fisher's information is infinite, and says nothing. The
      // polish only creeps up to such a bound.
      if (has_counts && element.coordinate >= 0) {
        constexpr double kNegligibleErrors = 1e-3;
        const Edges& edges = element.edges;
        is_held |= edges.lower < edges.upper && value - edges.lower < kNegligibleErrors * sd;
        if (is_held) sd = not_a_number();
      }
      at_bound = at_bound || is_held;
      cells.at(curve, 1 + 2 * i) = value;
      cells.at(curve, 2 + 2 * i) = sd;
    }

    // A bound explains a poor fit, and the wide errors that come with one.
    if (is_open) return Status::unidentifiable;
    if (at_bound) return Status::at_bound;
    if (fits_poorly) return Status::poor_fit;
    return is_vague ? Status::unidentifiable : Status::ok;
  }
};

}  // namespace swarmfit::fit
