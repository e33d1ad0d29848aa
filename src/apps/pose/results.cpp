// Names the columns. To add one, add it here and to the stage that fills them.
#include "apps/pose/results.hpp"

#include <algorithm>
#include <array>

#include "apps/pose/fitted.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kWorkToDescribeAFace = 1e4;

// In the order of Cell.
constexpr std::array<const char*, kShapeCells> kCellNames{
    "yaw_deg", "pitch_deg",  "roll_deg",     "tx_mm",      "ty_mm", "tz_mm",
    "rvec_x",  "rvec_y",     "rvec_z",       "focal_px",   "cost",  "rms_px",
    "points",  "yaw_sd_deg", "pitch_sd_deg", "roll_sd_deg"};

}  // namespace

Judge judge_of(const PoseSetup& setup) {
  return {.bounds = setup.polish.bounds,
          .modes = setup.polish.modes,
          .minds_shape = setup.options.shape_prior && setup.is_sparse(),
          .has_yaw_bounds = setup.options.bounds[kYaw].has_value(),
          .has_pitch_bounds = setup.options.bounds[kPitch].has_value(),
          .is_misread = setup.is_misread};
}

Status judge_fit(const PoseSetup& setup, std::span<const double> row,
                 std::span<const double> record) {
  return judge_of(setup).status({Status::ok, row[kNoise], row[kRadius], row[kPoints]},
                                record.data());
}

Table pose_results(const PoseSetup& setup, const FittedFaces& fitted, backends::Executor& executor,
                   std::vector<Status>& statuses, int gpu) {
  const std::size_t count = fitted.records.size() / record_size(setup.polish.modes);
  const bool is_video = setup.options.is_video();
  const int frame_cells = is_video ? 1 : 0;
  const DescribeFaces stage{
      .judge = judge_of(setup),
      .is_judged = fitted.are_judged,
      .pivot = setup.pivot,
      .centroid = setup.centroid,
      .convention = setup.options.angles,
      .sightings = fitted.sightings,
      .records = executor.upload(fitted.records),
      .statuses = executor.allocate<Status>(count),
      .cells = executor.allocate_cells(
          count, kShapeCells + setup.polish.modes + frame_cells + kViewCells)};
  executor.run(stage, count, kWorkToDescribeAFace);

  // The host computes the fitted points.
  Table table = executor.table_for(stage.cells, setup.options.fitted ? -1 : gpu);
  const auto ids = table.add_texts("id");
  const auto words = table.add_texts("status");
  for (int k = 0; k < kShapeCells; ++k) {
    table.add_numbers(kCellNames.at(k),
                      k == kPointsCell ? ColumnKind::integer : ColumnKind::number);
  }
  for (const Mode& mode : setup.model.modes) table.add_numbers("shape_" + mode.name);
  const auto frames = is_video ? table.add_numbers("frame") : std::span<double>();
  const auto persons = is_video ? table.add_texts("person") : std::span<std::string>();
  const auto doubts = add_doubts(table);
  table.add_numbers("view_yaw_deg");
  table.add_numbers("view_pitch_deg");
  statuses.resize(count);
  executor.download(stage.statuses, std::span(statuses));
  executor.download(stage.cells, table);
  executor.wait();

  for (std::size_t i = 0; i < count; ++i) {
    ids[i] = fitted.faces != nullptr ? fitted.faces->ids[i] : std::to_string(fitted.first + i);
    words[i] = name_of(statuses[i]);
  }
  if (is_video) {
    std::ranges::copy(fitted.faces->frames, frames.begin());
    std::ranges::copy(fitted.faces->persons, persons.begin());
  }
  if (setup.options.live) std::ranges::copy(fitted.faces->times, table.add_numbers("time").begin());
  if (setup.options.fitted)
    add_fitted_points(setup, *fitted.faces, fitted.records, statuses, table);
  for (std::size_t i = 0; i < fitted.doubts.size(); ++i) {
    if (fitted.doubts[i] != Doubt::none) doubts[i] = name_of(fitted.doubts[i]);
  }
  return table;
}

Table pose_results(const PoseSetup& setup) {
  const Faces none;
  backends::Executor host;
  std::vector<Status> statuses;
  return pose_results(setup, {.faces = &none, .records = {}}, host, statuses);
}

}  // namespace swarmfit::pose
