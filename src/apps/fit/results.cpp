// Gives the stage that describes curves its input, and draws a fitted curve.
#include "apps/fit/results.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

constexpr double kWorkToDescribeACurve = 5000;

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
  return {freedom > 0 ? capped / freedom * weights * points / square(std::max(inside, 1.0))
                      : not_a_number(),
          false};
}

}  // namespace

Presenter::Presenter(const Setup& setup)
    : setup_(setup), values_(setup.model.values()), prediction_(setup.model.prediction()) {
  const formula::Space& space = setup.model.space();
  for (const formula::Element& element : space.elements()) {
    parameters_.push_back(space.name(element));
    const formula::Parameter& parameter = space.parameter(element);
    const bool is_fixed = element.axis < 0;
    const Axis axis = is_fixed ? Axis() : space.axes()[element.axis];
    const bool has_log_scale = parameter.scale == formula::Scale::log;
    reported_.push_back({is_fixed ? -1 : setup.model.coordinate_of(element.axis), axis.discrete,
                         has_log_scale, axis.width(), space.edges(element)});
    if (is_fixed || has_log_scale || axis.discrete || axis.periodic)
      are_values_coordinates_ = false;
  }
}

Table Presenter::describe(const FittedChunk& chunk, backends::Executor& executor,
                          std::vector<Status>& statuses, int gpu) const {
  const std::size_t count = chunk.efforts.size();
  const int threads =
      threads_for(kWorkToDescribeACurve * static_cast<double>(count), executor.threads());
  const std::vector<double> values = values_of(chunk, threads);
  const std::vector<Verdict> verdicts = verdicts_of(chunk, threads);
  std::vector<Counts> counts(count);
  std::ranges::transform(chunk.efforts, counts.begin(), [](const Effort& effort) {
    return Counts{static_cast<double>(effort.evaluations), static_cast<double>(effort.searches),
                  static_cast<double>(effort.agreeing)};
  });
  const auto elements = static_cast<int>(reported_.size());
  const DescribeCurves stage{
      .parameters = setup_.parameters(),
      .elements = elements,
      .reported = executor.upload(reported_),
      .knows_noise = setup_.options.sigma || setup_.options.loss == FitLoss::poisson,
      .has_counts = setup_.options.loss == FitLoss::poisson,
      .summaries = chunk.summaries,
      .records = executor.upload(chunk.records),
      .record_pitch = static_cast<int>(chunk.records.size() / count),
      .counts = executor.upload(counts),
      .values = executor.upload(values),
      .verdicts = executor.upload(verdicts),
      .statuses = executor.allocate<Status>(count),
      .cells = executor.allocate_cells(count, DescribeCurves::columns(elements))};
  executor.run(stage, count, kWorkToDescribeACurve);

  Table table = with_curve_columns(parameters_, executor.table_for(stage.cells, gpu));
  statuses.resize(count);
  executor.download(stage.statuses, std::span(statuses));
  executor.download(stage.cells, table);
  const std::span<std::string> ids = table.text_column("id");
  for (std::size_t row = 0, curve = chunk.first; row < count; ++row, ++curve) {
    ids[row] = chunk.samples != nullptr ? chunk.samples->id(curve) : std::to_string(curve);
  }
  const std::span<std::string> doubts = add_doubts(table);
  for (std::size_t row = 0; row < doubts.size(); ++row) {
    if (chunk.doubts[row] != Doubt::none) doubts[row] = name_of(chunk.doubts[row]);
  }
  executor.wait();
  std::ranges::transform(statuses, table.text_column("status").begin(),
                         [](Status status) { return name_of(status); });
  return table;
}

// Scales, periods and lists are written in the formula's graph, so its program gives the values.
std::vector<double> Presenter::values_of(const FittedChunk& chunk, int threads) const {
  if (are_values_coordinates_) return {};
  std::vector<double> values(chunk.efforts.size() * reported_.size());
  in_parallel(chunk.efforts.size(), threads, [&](std::size_t from, std::size_t to) {
    for (std::size_t row = from; row < to; ++row) {
      const std::span<const double> record = record_of(chunk, row);
      if (!std::isfinite(record[kCost])) continue;
      formula::interpret<double>(values_, {record.data() + kCoordinates},
                                 &values[row * reported_.size()]);
    }
  });
  return values;
}

std::vector<Verdict> Presenter::verdicts_of(const FittedChunk& chunk, int threads) const {
  if (setup_.options.loss != FitLoss::huber) return {};
  std::vector<Verdict> verdicts(chunk.efforts.size());
  in_parallel(verdicts.size(), threads, [&](std::size_t from, std::size_t to) {
    for (std::size_t row = from, curve = chunk.first + from; row < to; ++row, ++curve) {
      const std::span<const double> record = record_of(chunk, row);
      if (!std::isfinite(record[kCost])) continue;
      verdicts[row] = judge_robustly(setup_, chunk.samples->summary(curve).knee,
                                     picture(*chunk.samples, curve, record, false));
    }
  });
  return verdicts;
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
