// Faces for `swarmfit bench`: the first of the job that can be solved, repeated to any number.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "apps/pose/face_list.hpp"
#include "apps/pose/job.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/solver.hpp"

namespace swarmfit::pose {
namespace {

constexpr std::size_t kKeptRows = 4096;

class TiledFaces final : public LandmarkSource {
 public:
  TiledFaces(std::string name, int points, const Faces& tile, std::size_t count) : tile_(tile) {
    describe(std::move(name), points, count);
  }

  void read(std::size_t most, Faces& faces) override {
    faces.clear();
    const std::size_t end = next_ + std::min(most, expected_faces() - next_);
    while (next_ < end) {
      const std::size_t first = next_ % tile_.ids.size();
      const std::size_t count = std::min(end - next_, tile_.ids.size() - first);
      append_faces(tile_, first, first + count, faces);
      next_ += count;
    }
  }

 private:
  const Faces& tile_;
  std::size_t next_ = 0;
};

}  // namespace

// A row that cannot be solved takes no time and would flatter every device, so it is left out.
job::BenchSubject PoseJob::bench_subject(const formats::Warn& warn) {
  const Model loaded = open_model_and_camera(warn);
  const std::unique_ptr<LandmarkSource> source = open_source(warn);
  Faces faces;
  source->read(kKeptRows, faces);
  options.normalized = options.normalized || source->normalized();
  const std::string name = source->name();
  const int points = source->points();
  const PoseSetup setup = set_up_pose(loaded, options, points, name, faces);
  options = setup.options;

  Faces kept;
  RowPacker packer(setup);
  std::vector<double> row(setup.problem.form.row_size());
  for (std::size_t face = 0; face < faces.ids.size(); ++face) {
    if (is_solved(packer.pack(faces, face, row))) append_faces(faces, face, face + 1, kept);
  }
  if (kept.ids.empty()) throw InputError(name + ": no face to time can be solved");
  if (const std::size_t lost = faces.ids.size() - kept.ids.size(); lost > 0) {
    warn(fmt::format("{}: rows left out as unsolvable: {}", name, lost));
  }
  const auto make = [=, resolved = options](const Settings& settings, std::size_t rows) {
    PoseOptions copy = resolved;
    return make_pose_solver(std::make_unique<TiledFaces>(name, points, kept, rows), loaded, copy,
                            settings);
  };
  const bool has_more = faces.ids.size() == kKeptRows;
  return {make, std::max(kept.ids.size(), has_more ? source->expected_faces() : 0)};
}

}  // namespace swarmfit::pose
