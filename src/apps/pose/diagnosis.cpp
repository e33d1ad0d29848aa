// Checks units, reports assumptions about the camera, and refits poor faces under the usual
// mix-ups.
#include "apps/pose/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "apps/pose/chunk.hpp"
#include "apps/refuse.hpp"

namespace swarmfit::pose {
namespace {

// Whether most of the faces now fit, the right way up. The two mix-ups differ only by half a turn.
bool fit_upright(PoseSetup setup, const Faces& faces) {
  setup.options.angles = AngleConvention::swarmfit;
  Settings settings;
  settings.device.kind = DeviceKind::cpu;
  settings.threads = 1;
  Problem problem = setup.problem;
  problem.rows = faces.ids.size();
  ChunkSolver solver(setup, search::resolve(settings, setup.defaults(), problem),
                     Strategy::automatic, {});
  solver.search(faces, 0);
  const checkpoint::Piece piece = solver.describe(&faces);
  const std::span<const double> rolls = piece.rows.numbers("roll_deg");
  std::size_t good = 0;
  for (std::size_t face = 0; face < rolls.size(); ++face) {
    good += piece.statuses[face] == Status::ok && std::abs(rolls[face]) < 90 ? 1 : 0;
  }
  return 2 * good > rolls.size();
}

Faces with_y_down(Faces faces, const PoseSetup& setup) {
  for (std::size_t i = 1; i < faces.coordinates.size(); i += 2) {
    const Pinhole camera = setup.camera_of(faces, i / 2 / setup.landmarks).value_or(setup.camera);
    faces.coordinates[i] = (setup.options.normalized ? 1 : camera.height) - faces.coordinates[i];
  }
  return faces;
}

}  // namespace

void check_units(const Faces& sample, bool normalized, const std::string& file) {
  // Counting, so that a marker such as -1 or a stray value decides nothing.
  const auto& all = sample.coordinates;
  const auto shares = std::ranges::count_if(all, [](double x) { return x > 0 && x < 1; });
  const auto pixels = std::ranges::count_if(all, [](double x) { return x > 2; });
  if (!normalized && shares > 10 * pixels) {
    refuse(file,
           "the coordinates lie between 0 and 1, so they look like shares of the "
           "image; if they are, set pose.normalized: true (--set pose.normalized=true)");
  }
  if (normalized && pixels > 10 * shares) {
    refuse(file, "pose.normalized is true, but the coordinates look like pixels");
  }
}

std::vector<std::string> camera_assumptions(const Camera& stated, const PoseSetup& setup,
                                            const Faces& sample, const std::string& file) {
  std::vector<std::string> notes;
  const std::vector<double>& sizes = sample.image_sizes;
  for (std::size_t i = 0; stated.width > 0 && i < sizes.size(); i += 2) {
    if (!(sizes[i] > 0) || (sizes[i] == stated.width && sizes[i + 1] == stated.height)) continue;
    notes.push_back(fmt::format(
        "{}: gives {}x{} for an image; its own sizes are used, and {}x{} only where it has none",
        file, sizes[i], sizes[i + 1], stated.width, stated.height));
    break;
  }
  constexpr double kWidestUsualView = 0.25;  // the focal length over the image's longer side
  const double side = std::max(setup.camera.width, setup.camera.height);
  if (stated.focal_px && stated.focal_px->upper < kWidestUsualView * side) {
    notes.push_back(fmt::format(
        "a focal length of {} px is very short for this image; if it is in millimetres, the one in "
        "pixels is focal length * image width / sensor width",
        stated.focal_px->upper));
  }
  if (!stated.focal_px && !stated.hfov_deg && !stated.calibration) {
    notes.push_back(fmt::format("no focal length is given; assuming {:.0f} px{}, a {} degree view",
                                setup.camera.focal.lower,
                                sizes.empty() ? "" : " for the first image", kDefaultFieldOfView));
  }
  return notes;
}

std::string explain_poor_fits(const PoseSetup& setup, const Faces& poor) {
  if (!setup.is_face || poor.ids.empty()) return "";
  if (setup.is_misread) {
    return "these look like dlib's five points, the eyes' corners and the nose; if they are, set "
           "pose.format: dlib5";
  }
  PoseSetup swapped = setup;
  swapped.sources = setup.swapped_sources();
  if (fit_upright(swapped, poor)) {
    return "left and right seem to be swapped; the first landmark belongs on the image's left";
  }
  if (fit_upright(setup, with_y_down(poor, setup))) {
    return "y seems to point up; it must point down, from the top of the image";
  }
  return "";
}

}  // namespace swarmfit::pose
