#include "swarmfit/pose/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "swarmfit/core/error.hpp"
#include "swarmfit/pose/chunk.hpp"
#include "swarmfit/pose/face_list.hpp"
#include "swarmfit/pose/layouts.hpp"

namespace swarmfit {
namespace {

// Whether most of the faces now fit, the right way up. The two mix-ups differ only by half a turn.
bool fit_upright(const PoseSetup& setup, const Faces& faces) {
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  settings.threads = 1;
  Problem problem = setup.problem;
  problem.rows = faces.ids.size();
  const Observer nobody;
  ChunkSolver solver(setup, resolve(settings, setup.defaults(), problem), Strategy::automatic,
                     nobody);

  FaceList list("", setup.points(), faces);
  Faces chunk;
  list.read(solver.engine().backend().capacity(), chunk);
  solver.solve(chunk, 0);
  const ResultRows& results = solver.results();
  std::size_t good = 0;
  for (std::size_t face = 0; face < results.count; ++face) {
    constexpr std::size_t kRollColumn = 2;
    const double roll =
        results.numbers[face * results.numbers.size() / results.count + kRollColumn];
    good += solver.statuses()[face] == Status::ok && std::abs(roll) < 90 ? 1 : 0;
  }
  return 2 * good > results.count;
}

Faces with_y_down(Faces faces, double height) {
  for (std::size_t i = 1; i < faces.coordinates.size(); i += 2) {
    faces.coordinates[i] = height - faces.coordinates[i];
  }
  return faces;
}

Faces with_sides_swapped(const Faces& faces, int points) {
  const std::vector<int> opposite = opposite_landmarks(points);
  Faces swapped = faces;
  for (std::size_t i = 0; i < faces.coordinates.size(); ++i) {
    const std::size_t point = i / 2 % points;
    swapped.coordinates[i] = faces.coordinates[i + 2 * (opposite[point] - point)];
  }
  return swapped;
}

}  // namespace

void check_units(const Faces& sample, bool normalized, const std::string& file) {
  // Counting, so that a marker such as -1 or a stray value decides nothing.
  const auto& all = sample.coordinates;
  const auto shares = std::ranges::count_if(all, [](double x) { return x > 0 && x < 1; });
  const auto pixels = std::ranges::count_if(all, [](double x) { return x > 2; });
  if (!normalized && shares > 10 * pixels) {
    throw InputError(file +
                     ": the coordinates lie between 0 and 1, so they look like shares of the "
                     "image; if they are, set pose.normalized: true (--set pose.normalized=true)");
  }
  if (normalized && pixels > 10 * shares) {
    throw InputError(file + ": pose.normalized is true, but the coordinates look like pixels");
  }
}

std::string explain_poor_fits(const PoseSetup& setup, const Faces& poor) {
  if (!setup.is_face || poor.ids.empty()) return "";
  if (fit_upright(setup, with_sides_swapped(poor, setup.points()))) {
    return "left and right seem to be swapped; the first landmark belongs on the image's left";
  }
  if (fit_upright(setup, with_y_down(poor, setup.options.normalized ? 1 : setup.camera.height))) {
    return "y seems to point up; it must point down, from the top of the image";
  }
  return "";
}

}  // namespace swarmfit
