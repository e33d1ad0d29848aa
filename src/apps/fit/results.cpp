// Gives the stage that describes curves its input.
#include "apps/fit/results.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/fit/result_table.hpp"
#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

constexpr double kWorkToDescribeACurve = 5000;

}  // namespace

std::vector<std::string> element_names(const Model& model) {
  const formula::Space& space = model.space();
  std::vector<std::string> names(space.elements().size());
  std::ranges::transform(space.elements(), names.begin(),
                         [&](const formula::Element& element) { return space.name(element); });
  return names;
}

Presenter::Presenter(const Setup& setup, std::shared_ptr<const Pool> pool)
    : setup_(setup),
      names_(element_names(setup.model)),
      has_verdicts_(pool || setup.options.loss == FitLoss::huber || setup.model.fits_sigma()) {
  const formula::Space& space = setup.model.space();
  bool are_values_coordinates = true;
  for (const formula::Element& element : space.elements()) {
    const bool is_fixed = element.axis < 0;
    const Axis axis = is_fixed ? Axis() : space.axes()[element.axis];
    const bool has_log_scale = space.parameter(element).scale == formula::Scale::log;
    reported_.push_back({is_fixed ? -1 : setup.model.coordinate_of(element.axis), axis.discrete,
                         has_log_scale, axis.width(), space.edges(element)});
    if (is_fixed || has_log_scale || axis.discrete || axis.periodic) are_values_coordinates = false;
  }
  if (!are_values_coordinates) in_box_.emplace(setup.model, ElementValues::Kind::in_box);
  if (setup.model.parameters().has_data_bounds()) {
    scaled_.emplace(setup.model, ElementValues::Kind::with_gradients);
  }
  if (has_verdicts_ || !setup.options.derived.empty()) analyst_.emplace(setup, std::move(pool));
}

checkpoint::Piece Presenter::describe(const FittedChunk& chunk, backends::Executor& executor,
                                      int gpu) const {
  const std::size_t count = chunk.count();
  const FromHost host = work_on_host(chunk, executor.threads());
  std::vector<Counts> counts(count);
  std::ranges::transform(chunk.efforts, counts.begin(), [](const Effort& effort) {
    return Counts{static_cast<double>(effort.evaluations), static_cast<double>(effort.searches),
                  static_cast<double>(effort.agreeing)};
  });
  const auto columns =
      static_cast<int>(with_curve_columns(names_, setup_.options).number_columns().size());
  const DescribeCurves stage{
      .parameters = setup_.parameters(),
      .elements = static_cast<int>(reported_.size()),
      .reported = executor.upload(reported_),
      .scoring = setup_.scoring(),
      .shows = shown_statistics(names_, setup_.options),
      .without_cost = setup_.constraints ? Status::infeasible : Status::not_finite,
      .summaries = chunk.summaries,
      .records = executor.upload(chunk.records),
      .record_pitch = static_cast<int>(chunk.records.size() / count),
      .counts = executor.upload(counts),
      .values = executor.upload(host.values),
      .verdicts = executor.upload(host.verdicts),
      .scaled = executor.upload(host.scaled),
      .derived = executor.upload(host.derived),
      .derived_columns = static_cast<int>(2 * setup_.options.derived.size()),
      .statuses = executor.allocate<Status>(count),
      .cells = executor.allocate_cells(count, columns)};
  executor.run(stage, count, kWorkToDescribeACurve);

  const std::size_t kept = kCoordinates + setup_.parameters();
  checkpoint::Piece piece{
      with_curve_columns(names_, setup_.options, executor.table_for(stage.cells, gpu)),
      std::vector<Status>(count),
      std::vector<double>(kept * count),
      {chunk.doubts.begin(), chunk.doubts.end()}};
  executor.download(stage.statuses, std::span(piece.statuses));
  executor.download(stage.cells, piece.rows);
  for (std::size_t row = 0; row < count; ++row) {
    std::copy_n(chunk.record(row).begin(), kept, &piece.records[row * kept]);
  }
  fill_texts(chunk, piece);
  executor.wait();
  std::ranges::transform(piece.statuses, piece.rows.text_column("status").begin(),
                         [](Status status) { return name_of(status); });
  return piece;
}

void Presenter::fill_texts(const FittedChunk& chunk, checkpoint::Piece& piece) {
  const std::span<std::string> ids = piece.rows.text_column("id");
  for (std::size_t row = 0, curve = chunk.first; row < ids.size(); ++row, ++curve) {
    ids[row] = chunk.samples != nullptr ? chunk.samples->id(curve) : std::to_string(curve);
  }
  const auto is_doubt = [](const Column& column) {
    return column.is_text() && column.name == "doubt";
  };
  if (std::ranges::none_of(piece.rows.columns(), is_doubt)) return;
  const std::span<std::string> doubts = piece.rows.text_column("doubt");
  for (std::size_t row = 0; row < doubts.size(); ++row) {
    if (chunk.doubts[row] != Doubt::none) doubts[row] = name_of(chunk.doubts[row]);
  }
}

Presenter::FromHost Presenter::work_on_host(const FittedChunk& chunk, int threads) const {
  const std::size_t count = chunk.count();
  FromHost results{std::vector<double>(in_box_ ? count * reported_.size() : 0),
                   std::vector<Scaled>(scaled_ ? count * reported_.size() : 0),
                   std::vector<Verdict>(has_verdicts_ ? count : 0),
                   std::vector<double>(2 * count * setup_.options.derived.size())};
  if (!in_box_ && !scaled_ && !analyst_) return results;
  const double work = kWorkToDescribeACurve + (analyst_ ? setup_.plan.polish_work() : 0);
  in_parallel(count, threads_for(work * static_cast<double>(count), threads),
              [&](std::size_t from, std::size_t to) {
                for (std::size_t row = from; row < to; ++row) {
                  if (std::isfinite(chunk.record(row)[kCost])) add_row(chunk, row, results);
                }
              });
  return results;
}

// Scales, periods and lists are written in the formula's graph, so its programs give the values.
void Presenter::add_row(const FittedChunk& chunk, std::size_t row, FromHost& results) const {
  const std::size_t curve = chunk.first + row;
  const std::size_t size = setup_.parameters();
  const std::span<const double> record = chunk.record(row);
  const std::span<const double> x = record.subspan(kCoordinates, size);
  if (in_box_) in_box_->compute(x.data(), nullptr, &results.values[row * reported_.size()]);
  if (scaled_) {
    const std::vector<double> rows =
        scaled_->at(x.data(), chunk.samples->constants(setup_.layout, curve).data());
    for (std::size_t e = 0; e < reported_.size(); ++e) {
      const bool is_scaled =
          setup_.model.parameters().placement(e).lower >= 0 && reported_[e].coordinate >= 0;
      results.scaled[row * reported_.size() + e] = {
          rows[e * (size + 1) + size],
          is_scaled ? rows[e * (size + 1) + reported_[e].coordinate] : 1};
    }
  }
  if (!analyst_) return;
  const CurveFit fit{chunk.samples, curve, x, record[kCost]};
  if (has_verdicts_) results.verdicts[row] = analyst_->verdict(fit);
  const std::size_t derived = 2 * setup_.options.derived.size();
  if (derived > 0)
    analyst_->derive(fit, std::span(results.derived).subspan(row * derived, derived));
}

}  // namespace swarmfit::fit
