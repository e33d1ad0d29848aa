// Turns a record into values, standard deviations and a status, and draws the fitted curve.
#include "apps/fit/results.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace swarmfit::fit {
namespace {

constexpr double kEmpty = std::numeric_limits<double>::quiet_NaN();
// A fit is poor if it typically misses by this many known sigmas. Without those, it is poor if it
// costs this many times as much as a constant.
constexpr double kPoorSigmas = 5;
constexpr double kPoorFlatCosts = 2;
// With a standard deviation of this many times its range, the data say nothing of a parameter.
constexpr double kVagueRanges = 10;

struct Verdict {
  double noise;  // what the variances are multiplied by
  bool fits_poorly;
};

Verdict judge(const Setup& setup, const Summary& summary, double cost) {
  const auto points = static_cast<double>(summary.points);
  const bool knows_noise = setup.options.sigma || setup.options.loss == FitLoss::poisson;
  if (knows_noise) return {1, cost > square(kPoorSigmas) * points};
  return {points > setup.parameters() ? cost / (points - setup.parameters()) : kEmpty,
          cost > kPoorFlatCosts * summary.flat_cost && summary.flat_cost > 0};
}

// An outlier raises Huber's cost without limit, so the cost cannot give the variance. His estimate
// uses the residuals capped at the knee, and the share of them that lie inside it.
Verdict judge_robustly(const Setup& setup, double knee, const CurvePicture& fit) {
  const bool knows_noise = setup.options.sigma.has_value();
  const auto points = static_cast<double>(fit.y.size());
  double capped = 0;
  double weights = 0;
  double inside = 0;
  double far = 0;
  for (std::size_t i = 0; i < fit.y.size(); ++i) {
    const double miss = std::abs(fit.fitted[i] - fit.y[i]) / (knows_noise ? fit.sigma[i] : 1);
    capped += square(std::min(miss, knee));
    weights += knee / std::max(miss, knee);
    inside += miss <= knee ? 1 : 0;
    far += miss > kPoorSigmas ? 1 : 0;
  }
  if (knows_noise) return {1, far > points / 2};
  const double freedom = points - setup.parameters();
  return {
      freedom > 0 ? capped / freedom * weights * points / square(std::max(inside, 1.0)) : kEmpty,
      false};
}

}  // namespace

Presenter::Presenter(const Setup& setup)
    : setup_(setup), values_(setup.model.values()), prediction_(setup.model.prediction()) {
  const formula::Space& space = setup.model.space();
  for (const formula::Element& element : space.elements())
    parameters_.push_back(space.name(element));
}

void Presenter::describe(const Samples& samples, std::size_t curve, std::span<const double> record,
                         const Effort& effort, CurveRow& row) const {
  row.id = samples.id(curve);
  row.cost = record[kCost];
  row.evaluations = effort.evaluations;
  row.searches = effort.searches;
  row.agreeing = effort.agreeing;
  const Status of_data = samples.summary(curve).status;
  row.status = of_data == Status::ok && std::isfinite(row.cost)
                   ? estimate(samples, curve, record, row)
                   : std::min(of_data, Status::not_finite);
}

// Fills in the values and their standard errors, and judges them.
Status Presenter::estimate(const Samples& samples, std::size_t curve,
                           std::span<const double> record, CurveRow& row) const {
  const formula::Space& space = setup_.model.space();
  std::ranges::fill(row.values, 0);
  formula::interpret<double>(values_, {record.data() + kCoordinates}, row.values.data());

  const Summary& summary = samples.summary(curve);
  const auto [noise, fits_poorly] =
      setup_.options.loss == FitLoss::huber
          ? judge_robustly(setup_, summary.knee, picture(samples, curve, record, false))
          : judge(setup_, summary, record[kCost]);
  bool is_open = false;
  bool is_vague = false;
  bool at_bound = false;
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    const formula::Element& element = space.elements()[i];
    const double value = row.values[i];
    double sd = element.axis < 0 ? 0 : kEmpty;
    if (element.axis >= 0 && !space.axes()[element.axis].discrete) {
      const Axis& axis = space.axes()[element.axis];
      const double variance =
          record[kCoordinates + setup_.parameters() + setup_.model.coordinate_of(element.axis)];
      is_open = is_open || std::isinf(variance);
      if (std::isfinite(variance)) sd = std::sqrt(std::max(noise, 0.0) * variance);
      is_vague = is_vague || sd > kVagueRanges * axis.width();
      if (space.parameter(element).scale == formula::Scale::log) sd *= value;
    }
    at_bound = at_bound || space.is_at_bound(element, value);
    row.errors[i] = sd;
  }

  // A bound explains a poor fit, and the wide errors that come with one.
  if (is_open) return Status::unidentifiable;
  if (at_bound) return Status::at_bound;
  if (fits_poorly) return Status::poor_fit;
  return is_vague ? Status::unidentifiable : Status::ok;
}

CurvePicture Presenter::picture(const Samples& samples, std::size_t curve,
                                std::span<const double> record, bool with_line) const {
  std::vector<std::size_t> places;
  samples.find_points(curve, places);
  const auto at_places = [&](std::span<const double> column) {
    std::vector<double> picked(column.empty() ? 0 : places.size());
    for (std::size_t i = 0; i < picked.size(); ++i) picked[i] = column[places[i]];
    return picked;
  };
  CurvePicture picture;
  picture.y_name = setup_.options.y.value().text;
  picture.y = at_places(samples.y(curve));
  picture.sigma = at_places(samples.sigma(curve));
  for (const std::size_t column : setup_.model.variables()) {
    picture.variable_names.push_back(setup_.columns[column]);
    picture.variables.push_back(at_places(samples.variable(picture.variables.size(), curve)));
  }

  std::vector<double> row(picture.variables.size());
  const auto predict = [&] {
    double value = 0;
    formula::interpret<double>(prediction_, {record.data() + kCoordinates, nullptr, row.data()},
                               &value);
    return value;
  };
  for (std::size_t i = 0; i < places.size(); ++i) {
    for (std::size_t k = 0; k < row.size(); ++k) row[k] = picture.variables[k][i];
    picture.fitted.push_back(predict());
  }
  if (!with_line || row.size() != 1) return picture;
  constexpr int kSteps = 400;
  const auto [least, most] = std::ranges::minmax(picture.variables[0]);
  for (int step = 0; step <= kSteps; ++step) {
    row[0] = std::lerp(least, most, static_cast<double>(step) / kSteps);
    picture.line_x.push_back(row[0]);
    picture.line_y.push_back(predict());
  }
  return picture;
}

}  // namespace swarmfit::fit
