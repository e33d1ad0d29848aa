// Checks and summarizes a curve, and packs its points into a back end's row. One thread does it.
#pragma once

#include "portable/models/fit_polish.hpp"
#include "portable/models/status.hpp"
#include "portable/numeric/special.hpp"

namespace swarmfit::fit {

inline constexpr double kLogOfTwoPi = 1.8378770664093453;

struct Summary {
  long long points = 0;  // without the gaps
  long long length = 0;  // the rows of its data that are packed, if none is left out
  double flat_cost = 0;  // about the cost of fitting a constant
  double null_cost = 0;  // exactly that, unless the loss is Huber's
  double bump_gain = 0;  // the most of that cost that lies in the mean of some adjacent points
  double log_scale = 0;  // of the likelihood: the sum of log sigma, or its like for counts
  double rounding_cost = 0;
  double knee = 0;
  Status status = Status::ok;
  bool suits_float32 = true;
  bool is_broken = false;  // one of its rows could not be read
};

// One quantity of some curves. NaN is a gap.
struct Series {
  const double* values = nullptr;
  bool is_shared = false;  // all curves have these values
  bool is_whole = false;   // they are shared and finite, and have this range
  Range range;
};

// The lines of a row: see Layout.
struct RowShape {
  int header;
  int stride;
  bool is_weighted;
};

// Each step of packing returns where the next one goes on.
SWARMFIT_MATH double* pack_header(const Summary& summary, RowShape shape, double* row) {
  row[kAcrossMagnitudes] = 0;
  row[kFromStart] = 0;
  row[kCostToBeat] = infinity<double>();
  row[kKnee] = summary.knee;
  row[kRoundingCost] = summary.rounding_cost;
  for (int i = kHeader; i < shape.header; ++i) row[i] = not_a_number();
  return row + shape.header;
}

// The variables come first among the series, then y, and then sigma if there is one.
struct CurveSet {
  const Series* series;
  int variables;
  bool has_sigma;
  bool has_counts;
  int fewest_points;
};

class Curve {
 public:
  // `start` is its first point in a series that is not shared.
  SWARMFIT_MATH Curve(const CurveSet& set, long long start, long long length)
      : set_(set), start_(start), length_(length) {}

  [[nodiscard]] SWARMFIT_MATH const double* values(int k) const {
    return set_.series[k].values + (set_.series[k].is_shared ? 0 : start_);
  }

  // Calls `f(i)` for each point that is no gap, once `check` has found that there are so many.
  template <class F>
  SWARMFIT_MATH void each_point(long long points, const F& f) const {
    for (long long i = 0; i < length_; ++i) {
      if (points == length_ || is_point(i)) f(i);
    }
  }

  [[nodiscard]] SWARMFIT_MATH bool has_infinity() const {
    bool is_found = false;
    for (int k = 0; k < count(); ++k) {
      for (long long i = 0; !set_.series[k].is_whole && i < length_; ++i) {
        is_found = is_found || magnitude(values(k)[i]) == infinity<double>();
      }
    }
    return is_found;
  }

  // All of the summary but its costs and its knee.
  [[nodiscard]] SWARMFIT_MATH Summary check(bool is_broken) const {
    Summary summary{.points = count_points(), .is_broken = is_broken};
    summary.length = summary.points;
    bool are_finite = true;
    bool are_valid = !is_broken;
    for (int k = 0; k < count(); ++k) {
      const Range range = range_of(k, summary.points);
      const double size = greater(-range.lower, range.upper);
      const double of_others = k == set_.variables ? kMostOffsetOfY : infinity<double>();
      const double most_offset = k < set_.variables ? kMostOffsetOfVariable : of_others;
      // float32 must be able to square it, too.
      const bool is_resolved = range.width() == 0 || size < most_offset * range.width();
      summary.suits_float32 =
          summary.suits_float32 && (size == 0 || (size > 1e-8 && size < 1e8 && is_resolved));
      are_finite = are_finite && is_finite(size);
      if (k == set_.variables && set_.has_counts && range.lower < 0) are_valid = false;
      if (k > set_.variables && range.lower <= 0) are_valid = false;
    }
    if (!are_finite) summary.status = Status::not_finite;
    if (summary.points < set_.fewest_points) summary.status = Status::too_few_points;
    if (!are_valid) summary.status = Status::bad_row;
    return summary;
  }

  SWARMFIT_MATH void add_costs(Summary& summary) const {
    const double* y = values(set_.variables);
    const double* sigma = set_.has_sigma ? values(set_.variables + 1) : nullptr;
    const auto weight = [&](long long i) { return sigma != nullptr ? 1 / square(sigma[i]) : 1; };
    double weights = 0;
    double mean = 0;
    each_point(summary.points, [&](long long i) {
      weights += weight(i);
      mean += weight(i) * y[i];
    });
    mean /= weights;
    double flat_cost = 0;
    each_point(summary.points, [&](long long i) { flat_cost += weight(i) * square(y[i] - mean); });
    const bool is_deviance = set_.has_counts && mean > 0;
    summary.flat_cost = is_deviance ? flat_cost / mean : flat_cost;
    summary.rounding_cost = is_deviance ? kRoundingOfDeviance * weights * mean
                                        : kRoundingOfSquares * (flat_cost + weights * square(mean));
    summary.null_cost = flat_cost;
    summary.bump_gain = highest_bump([&](long long i) {
      if (summary.points != length_ && !is_point(i)) return 0.0;
      return sigma != nullptr ? (y[i] - mean) / sigma[i] : y[i] - mean;
    });
    if (is_deviance) summary.bump_gain /= mean;
    if (set_.has_counts) add_likelihood_of_counts(summary, mean);
    if (sigma != nullptr) {
      each_point(summary.points, [&](long long i) { summary.log_scale += logarithm(sigma[i]); });
    }
  }

  [[nodiscard]] SWARMFIT_MATH bool is_point(long long i) const {
    for (int k = 0; k < count(); ++k) {
      if (!is_number(values(k)[i])) return false;
    }
    return true;
  }

  // `places(f)` calls `f(i)` for each point to pack. Gaps among those get no weight.
  template <class Places>
  SWARMFIT_MATH double* pack_observed(RowShape shape, const Places& places, bool has_gaps,
                                      double* line) const {
    const double* y = values(set_.variables);
    const double* sigma = set_.has_sigma ? values(set_.variables + 1) : nullptr;
    const auto weight = [&](long long i) {
      if (has_gaps && !is_point(i)) return 0.0;
      return sigma != nullptr ? 1 / sigma[i] : 1;
    };
    const auto observed = [&](long long i) { return has_gaps && !is_point(i) ? 0 : y[i]; };
    line = put_line(shape, places, observed, false, line);
    return shape.is_weighted ? put_line(shape, places, weight, true, line) : line;
  }

  // Variable k has a line if `has_line(k)`.
  template <class Places, class HasLine>
  SWARMFIT_MATH void pack_variables(RowShape shape, const Places& places, const HasLine& has_line,
                                    double* line) const {
    for (int k = 0; k < set_.variables; ++k) {
      const double* own = values(k);
      if (!has_line(k)) continue;
      line = put_line(shape, places, [&](long long i) { return own[i]; }, false, line);
    }
  }

 private:
  // float32 loses values that lie further from 0 than this many times their spread.
  static constexpr double kMostOffsetOfY = 20;
  static constexpr double kMostOffsetOfVariable = 100;
  // The cost of float64's rounding, as a share of the sum of y squared, or of the sum of the
  // counts.
  static constexpr double kRoundingOfSquares = 1e-31;
  static constexpr double kRoundingOfDeviance = 1e-16;

  [[nodiscard]] SWARMFIT_MATH int count() const {
    return set_.variables + (set_.has_sigma ? 2 : 1);
  }

  // A scan statistic: the greatest squared sum of a window over its width, for widths of 1, 3, 9
  // and so on.
  template <class Deviation>
  [[nodiscard]] SWARMFIT_MATH double highest_bump(const Deviation& deviation) const {
    double highest = 0;
    for (long long width = 1; 2 * width < length_; width *= 3) {
      double sum = 0;
      for (long long i = 0; i < width; ++i) sum += deviation(i);
      double most = square(sum);
      for (long long i = width; i < length_; ++i) {
        sum += deviation(i) - deviation(i - width);
        most = greater(most, square(sum));
      }
      highest = greater(highest, most / static_cast<double>(width));
    }
    return highest;
  }

  // What the deviance leaves out of a count's likelihood is log y! - y log y + y. Stirling's series
  // gives that from the one logarithm that the null deviance needs anyway.
  SWARMFIT_MATH void add_likelihood_of_counts(Summary& summary, double mean) const {
    constexpr double kLeastForSeries = 8;
    const double* counts = values(set_.variables);
    const double log_mean = logarithm(mean);
    double deviance = 0;
    double rest = 0;
    each_point(summary.points, [&](long long i) {
      const double y = counts[i];
      if (y == 0) return;
      const double log_y = logarithm(y);
      deviance += 2 * y * (log_y - log_mean);
      const double r = 1 / y;
      rest += y < kLeastForSeries
                  ? special::lgamma(y + 1) - y * log_y + y
                  : (kLogOfTwoPi + log_y) / 2 +
                        r * (1 / 12.0 - r * r * (1 / 360.0 - r * r * (1 / 1260.0 - r * r / 1680)));
    });
    summary.null_cost = deviance;
    summary.log_scale = rest;
  }

  // Padding repeats the last point, so that a rising column never falls.
  template <class Places, class Value>
  SWARMFIT_MATH static double* put_line(RowShape shape, const Places& places, const Value& value,
                                        bool are_weights, double* line) {
    int filled = 0;
    places([&](long long i) { line[filled++] = value(i); });
    const double padding = are_weights ? 0 : line[filled - 1];
    while (filled < shape.stride) line[filled++] = padding;
    return line + shape.stride;
  }

  [[nodiscard]] SWARMFIT_MATH long long count_points() const {
    // Gaps are rare, so it first looks for any, in a loop without branches.
    int gaps = 0;
    for (int k = 0; k < count(); ++k) {
      if (set_.series[k].is_whole) continue;
      const double* own = values(k);
      for (long long i = 0; i < length_; ++i) gaps |= is_number(own[i]) ? 0 : 1;
    }
    long long points = gaps == 0 ? length_ : 0;
    for (long long i = 0; gaps != 0 && i < length_; ++i) points += is_point(i) ? 1 : 0;
    return points;
  }

  [[nodiscard]] SWARMFIT_MATH Range range_of(int k, long long points) const {
    if (set_.series[k].is_whole && points == length_) return set_.series[k].range;
    const double* own = values(k);
    Range range{infinity<double>(), -infinity<double>()};
    each_point(points, [&](long long i) {
      range = {lesser(range.lower, own[i]), greater(range.upper, own[i])};
    });
    return range;
  }

  const CurveSet& set_;
  long long start_;
  long long length_;
};

// The stage that summarizes a stretch of a stack, and packs it if it has rows: see
// backends/executor.hpp. No reader has checked the numbers, and an infinite one breaks its curve.
struct PackCurves {
  static constexpr bool kHasTeams = false;

  CurveSet set;
  long long length;
  Summary* summaries;

  RowShape shape{};
  const unsigned char* has_line = nullptr;  // for each variable
  int row_size = 0;
  double* rows = nullptr;

  SWARMFIT_MATH void run(int number) const {
    const Curve curve(set, number * length, length);
    Summary summary = curve.check(curve.has_infinity());
    if (rows != nullptr && summary.status == Status::ok) {
      curve.add_costs(summary);
      // A file that has changed since its first reading must not overrun the row.
      if (summary.points > shape.stride) summary.status = Status::bad_row;
    }
    if (rows != nullptr && summary.status == Status::ok) {
      const auto places = [&](const auto& f) { curve.each_point(summary.points, f); };
      double* line = pack_header(summary, shape, rows + static_cast<long long>(number) * row_size);
      line = curve.pack_observed(shape, places, false, line);
      curve.pack_variables(shape, places, [&](int k) { return has_line[k] != 0; }, line);
    }
    summaries[number] = summary;
  }
};

}  // namespace swarmfit::fit
