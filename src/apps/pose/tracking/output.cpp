// Holds finished frames until all earlier rows of the file are finished too.
#include "apps/pose/tracking/output.hpp"

#include <utility>

#include "apps/pose/face_list.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/results.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr std::size_t kRowsPerDelivery = 4096;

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

  RowPacker packer(setup_);
  std::vector<double> row(setup_.problem.form.row_size());
  while (has_next()) {
    Faces faces;
    std::vector<FrameFit> fits;
    std::vector<Status> statuses;
    for (; fits.size() < kRowsPerDelivery && has_next(); waiting_.erase(waiting_.begin())) {
      const FrameFit& fit = fits.emplace_back(std::move(waiting_.begin()->second));
      append_faces(faces_, fit.row, fit.row + 1, faces);
      statuses.push_back(fit.status);
      next_row_ = fit.row + 1;
    }
    const auto describe = [&](std::size_t i) {
      if (is_solved(fits[i].status)) packer.pack(faces_, fits[i].row, row);
      return FaceRow{fits[i].status, row[kPoints], fits[i].record};
    };
    deliver_(faces, pose_results(setup_, faces, 1, describe), statuses);
  }
}

}  // namespace swarmfit::pose::tracking
