#include "apps/pose/tracking/output.hpp"

#include <limits>
#include <span>
#include <utility>

#include "apps/pose/face_list.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/result_row.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr std::size_t kRowsPerDelivery = 4096;
constexpr std::size_t kTextColumns = 2;

template <class Cell>
std::vector<Cell> with_last_column(const std::vector<Cell>& table, const std::vector<Cell>& last) {
  std::vector<Cell> wider;
  for (std::size_t row = 0; row < last.size(); ++row) {
    const std::size_t width = table.size() / last.size();
    wider.insert(wider.end(), table.data() + row * width, table.data() + (row + 1) * width);
    wider.push_back(last[row]);
  }
  return wider;
}

}  // namespace

TrackOutput::TrackOutput(const PoseSetup& setup, const Faces& faces, Delivery deliver)
    : setup_(setup), faces_(faces), deliver_(std::move(deliver)) {}

void TrackOutput::add(FrameFit fit) {
  const std::size_t row = fit.row;
  waiting_.emplace(row, std::move(fit));
}

void TrackOutput::flush(bool all) {
  const auto has_next = [&] {
    return !waiting_.empty() && (all || waiting_.begin()->first == next_row_);
  };
  const std::size_t width = pose_columns(setup_).size() - kTextColumns;
  RowPacker packer(setup_);
  std::vector<double> row(setup_.problem.form.row_size());
  while (has_next()) {
    Faces faces;
    ResultRows results;
    std::vector<Status> statuses;
    for (; results.count < kRowsPerDelivery && has_next(); waiting_.erase(waiting_.begin())) {
      const FrameFit& fit = waiting_.begin()->second;
      append_faces(faces_, fit.row, fit.row + 1, faces);
      statuses.push_back(fit.status);
      results.texts.insert(results.texts.end(), {faces_.ids[fit.row], name_of(fit.status)});
      results.numbers.resize(++results.count * width, std::numeric_limits<double>::quiet_NaN());
      if (is_solved(fit.status)) {
        packer.pack(faces_, fit.row, row);
        write_pose(setup_, row, fit.record, std::span(results.numbers).last(width));
      }
      next_row_ = fit.row + 1;
    }
    deliver_(faces, results, statuses);
  }
}

std::vector<Column> track_columns(const PoseSetup& setup) {
  std::vector<Column> columns = pose_columns(setup);
  columns.insert(columns.end(), {{"frame"}, {"person", ColumnKind::text}});
  return columns;
}

ResultRows with_track_cells(const ResultRows& results, const Faces& faces) {
  return {results.count, with_last_column(results.texts, faces.persons),
          with_last_column(results.numbers, faces.frames)};
}

}  // namespace swarmfit::pose::tracking
