#include "apps/pose/fitted.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "apps/pose/host_residuals.hpp"
#include "apps/pose/observations.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kLeastShareOfAnInlier = 0.1;  // of its weight, under the loss

struct LandmarkCells {
  std::span<double> x;
  std::span<double> y;
  std::span<double> is_inlier;
};

std::vector<LandmarkCells> add_landmark_columns(int landmarks, Table& table) {
  std::vector<LandmarkCells> cells(landmarks);
  for (int i = 0; i < landmarks; ++i) {
    cells[i].x = table.add_numbers("fitted_x" + std::to_string(i));
    cells[i].y = table.add_numbers("fitted_y" + std::to_string(i));
  }
  for (int i = 0; i < landmarks; ++i) {
    cells[i].is_inlier = table.add_numbers("inlier" + std::to_string(i), ColumnKind::integer);
    std::ranges::fill(cells[i].is_inlier, 0);
  }
  return cells;
}

// It undoes what the packing does to a landmark. NaN if the camera cannot see the point.
Point2 raw_pixel(const PoseOptions& options, const Pinhole& camera, const Vector3<double>& point,
                 double focal) {
  if (!(point.z > 0)) return {not_a_number(), not_a_number()};
  Point2 seen{focal * point.x / point.z, focal * point.y / point.z};
  if (options.camera.calibration) seen = distort(*options.camera.calibration, camera, seen);
  const double x = camera.cx + seen.x;
  return {options.mirrored ? camera.width - x : x, camera.cy + seen.y};
}

}  // namespace

void add_fitted_points(const PoseSetup& setup, const Faces& faces, std::span<const double> records,
                       std::span<const Status> statuses, Table& table) {
  const std::vector<LandmarkCells> cells = add_landmark_columns(setup.landmarks, table);
  const Form& form = setup.problem.form;
  const std::size_t size = record_size(setup.polish.modes);
  std::vector<double> row(form.row_size());
  for (std::size_t face = 0; face < statuses.size(); ++face) {
    if (!is_solved(statuses[face])) continue;
    const std::span record = records.subspan(face * size, size);
    const double* x = &record[kParameters];
    pack_as_fitted(setup, faces, face, record, row);
    HostResiduals host(setup, setup.polish, row);
    host.residuals.accept(x, host.residuals.cost(x));

    const View<double> view = view_of(x);
    const Pinhole camera = setup.camera_of(faces, face).value_or(setup.camera);
    for (int i = 0; i < form.terms; ++i) {
      const Strided<double> constants{&setup.problem.constants[i], form.stride};
      const Vector3<double> point = shaped<double>(constants, x, setup.polish.modes);
      const Point2 pixel = raw_pixel(setup.options, camera,
                                     transform(view.translation, view.rotation, point), view.focal);
      const LandmarkCells& own = cells[setup.sources[i]];
      own.x[face] = pixel.x;
      own.y[face] = pixel.y;
      own.is_inlier[face] = host.residuals.share_of_weight(i) >= kLeastShareOfAnInlier ? 1 : 0;
    }
  }
}

}  // namespace swarmfit::pose
