// Faces for `swarmfit bench`: the first of the job that can be solved, repeated to any number.

#include <algorithm>

#include "apps/pose/face_list.hpp"
#include "apps/pose/job.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/solver.hpp"
#include "apps/refuse.hpp"

namespace swarmfit::pose {

// A row that cannot be solved takes no time and would flatter every device, so it is left out.
job::BenchSubject PoseJob::bench_subject(const formats::Warn& warn) {
  constexpr std::size_t kKeptRows = 4096;
  const Model loaded = open_model_and_camera(warn);
  const std::unique_ptr<LandmarkSource> source = open_source(warn);
  Faces faces;
  source->read(kKeptRows, faces);
  follow_format(*source, options);
  const std::string name = source->name();
  const int points = source->points();
  const PoseSetup setup = set_up_pose(loaded, options, points, name, faces);
  options = setup.options;

  Faces kept;
  std::vector<double> row(setup.problem.form.row_size());
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    if (is_solved(pack_face(setup, faces, face, row).status))
      append_faces(faces, face, face + 1, kept);
  }
  if (kept.ids.empty()) refuse(name, "no face to time can be solved");
  if (const std::size_t lost = faces.ids.size() - kept.ids.size(); lost > 0) {
    warn(fmt::format("{}: rows left out as unsolvable: {}", name, lost));
  }
  const auto make = [=, resolved = options](const Settings& settings, std::size_t rows) {
    PoseOptions copy = resolved;
    return make_pose_solver(std::make_unique<FaceList>(name, points, kept, rows), loaded, copy,
                            settings);
  };
  const bool has_more = faces.ids.size() == kKeptRows;
  return {make, std::max(kept.ids.size(), has_more ? source->expected_faces() : 0)};
}

}  // namespace swarmfit::pose
