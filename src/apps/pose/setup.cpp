// Chooses a pose job's camera, modes, bounds and swarm, and lays its model out as a table.
#include "apps/pose/setup.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "apps/pose/layouts.hpp"
#include "apps/pose/polish.hpp"
#include "apps/refuse.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose {
namespace {

// A face that is turned further looks away from the camera. Landmarks with left and right swapped
// would fit such a pose, so it is ruled out.
constexpr double kFaceYaw = 110;
constexpr int kWidestPack = 8;  // float64 lanes of AVX-512
// A model is nearly flat if its least variance is below this share of its greatest.
constexpr double kFlatVariance = 0.02;

void choose_layout(const Model& model, const Faces& sample, const std::string& file,
                   PoseSetup& setup) {
  const bool is_derived = std::ssize(model.points) != setup.landmarks;
  const bool looks_so = is_derived && look_like_dlib_five(sample, setup.landmarks);
  const FivePoints stated = setup.options.five_points;
  if (stated == FivePoints::dlib && setup.landmarks != kFive) {
    refuse(file, "has {} landmarks to a face, but the format dlib5 has 5", setup.landmarks);
  }
  const bool is_dlib =
      is_derived && (stated == FivePoints::dlib || (stated == FivePoints::either && looks_so));
  setup.is_misread = looks_so && !is_dlib;
  setup.model = in_layout(model, setup.landmarks, file, is_dlib);
  setup.sources =
      landmarks_of_points(static_cast<int>(setup.model.points.size()), setup.landmarks, is_dlib);
}

void choose_camera(PoseSetup& setup, const Faces& sample, const std::string& file) {
  std::optional<Pinhole> first;
  for (std::size_t i = 0; i < sample.image_sizes.size(); i += 2) {
    if (!(sample.image_sizes[i] > 0)) continue;
    const Pinhole pinhole =
        require_pinhole(setup.options, sample.image_sizes[i], sample.image_sizes[i + 1], file);
    if (!first) first = pinhole;
  }
  setup.camera = first ? *first : require_pinhole(setup.options, 0, 0, file);

  // What differs from face to face, or has its own file, stays open in the resolved job.
  Camera& camera = setup.options.camera;
  if (!sample.image_sizes.empty() || camera.calibration) return;
  camera.cx = setup.camera.cx;
  camera.cy = setup.camera.cy;
  camera.focal_px = setup.camera.focal;
  camera.hfov_deg.reset();
}

void choose_modes(PoseSetup& setup) {
  const auto available = static_cast<int>(setup.model.modes.size());
  const int modes = setup.options.shape.value_or(available);
  if (modes > available) {
    refuse("pose.shape", "{} modes were asked for, and the model has {}", modes, available);
  }
  setup.options.shape = modes;
  setup.model.modes.resize(modes);
}

// Measures the model and moves its origin to its centroid, because rotation about a distant origin
// is strongly coupled with translation. Bounds on the translation refer to the model's own origin,
// so with those it stays.
void measure_model(PoseSetup& setup) {
  Eigen::Map<Eigen::Matrix3Xd> points(setup.model.points.front().data(), 3,
                                      std::ssize(setup.model.points));
  const Eigen::Vector3d centroid = points.rowwise().mean();
  const Eigen::Matrix3Xd centred = points.colwise() - centroid;
  const Eigen::Matrix3d spread = centred.lazyProduct(centred.transpose()) / points.cols();
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
  axes.computeDirect(spread);
  const Eigen::Vector3d flattest = axes.eigenvectors().col(0);
  setup.model_radius = std::sqrt(spread.trace());
  setup.polish.flattest = {flattest.x(), flattest.y(), flattest.z()};
  setup.polish.try_twin =
      points.cols() < kFewPoints || axes.eigenvalues()[0] < kFlatVariance * axes.eigenvalues()[2];
  setup.polish.reports_twin = setup.polish.try_twin && (setup.options.live || !setup.options.track);

  const auto& bounds = setup.options.bounds;
  const bool stays = bounds[kTx] || bounds[kTy] || bounds[kTz];
  (stays ? setup.centroid : setup.pivot) = {centroid.x(), centroid.y(), centroid.z()};
  if (stays) return;
  points = centred;
}

void set_bounds(PoseSetup& setup) {
  const auto endless = infinity<double>();
  const double yaw = setup.has_front ? kFaceYaw : endless;
  const double pitch = setup.has_front ? 90 : endless;
  const std::array<Range, kShape> natural{{{-endless, endless},
                                           {-endless, endless},
                                           {setup.model_radius / 100, endless},
                                           {-yaw, yaw},
                                           {-pitch, pitch},
                                           {-endless, endless},
                                           setup.camera.focal}};
  const auto add = [&](Range range) { setup.problem.axes.push_back({range}); };
  for (int i = 0; i < kShape; ++i) {
    const bool is_stated = i < kFocal && setup.options.bounds.at(i);
    const Range range = is_stated ? setup.options.bounds.at(i).value() : natural.at(i);
    setup.polish.bounds[i] = range;

    if (i >= kYaw && i <= kRoll) {
      const double turn = i == kPitch ? 90 : 180;
      add(std::isfinite(range.upper) ? range : Range{-turn, turn});
    } else if (setup.searches_all() && i == kFocal) {
      add(setup.camera.fits_focal() ? range : Range{1, 1});  // times the header's focal scale
    } else if (setup.searches_all()) {
      add(is_stated ? range : Range{-1, 1});  // the header's placement scales it
    }
  }
  for (int mode = 0; mode < setup.problem.form.modes; ++mode) {
    add({-kShapeLimit, kShapeLimit});
  }
}

Form make_form(const PoseSetup& setup, int points) {
  const bool all = setup.searches_all();
  const int modes = all ? setup.polish.modes : 0;
  return {.kind = all ? ObjectiveKind::pose : ObjectiveKind::rotation,
          .dimensions = all ? kShape + modes : 3,
          .terms = points,
          .stride = (points + kWidestPack - 1) / kWidestPack * kWidestPack,
          .constants = 3 * (1 + modes),
          .observations = kObservations,
          .header = all ? kFullHeader : kRotationHeader,
          .modes = modes,
          .loss = setup.options.loss};
}

void append_lines(const std::vector<Point3>& points, Problem& problem) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Point3& point : points) problem.constants.push_back(point[axis]);
    problem.constants.insert(problem.constants.end(), problem.form.stride - points.size(), 0.0);
  }
}

}  // namespace

search::Defaults PoseSetup::defaults() const {
  if (searches_all()) {
    return {.precision = Precision::float32,
            .particles = 32,
            .iterations = 1000,
            .restarts = 3,
            .stall = 100,
            .inertia = {0.9, 0.4, {}},
            .attraction = 1.5,
            .max_velocity = 0.2,
            .topology = Topology::global,
            .boundary = Boundary::clamp};
  }
  // The swarm only has to find the basin; the polish finds its bottom.
  return {.precision = Precision::float32,
          .particles = is_sparse() ? 32 : 16,
          .iterations = is_sparse() ? 20 : 12,
          .restarts = is_sparse() && !has_front ? 7 : 3,
          .stall = kStallOff,
          .inertia = {0.6, 0.3, {}},
          .attraction = 1.5,
          .max_velocity = 0.25,
          .topology = Topology::global,
          .boundary = Boundary::clamp};
}

std::optional<Pinhole> PoseSetup::camera_of(const Faces& faces, std::size_t face) const {
  if (faces.image_sizes.empty()) return camera;
  const double width = faces.image_sizes[2 * face];
  const double height = faces.image_sizes[2 * face + 1];
  if (width == camera.width && height == camera.height) return camera;
  return pinhole_for(options, width, height);
}

std::vector<int> PoseSetup::swapped_sources() const {
  std::vector<int> swapped = opposite_points(model);
  for (int& point : swapped) point = sources[point];
  return swapped;
}

void follow_format(const LandmarkSource& source, PoseOptions& options) {
  options.normalized = options.normalized || source.normalized();
  if (source.is_from_dlib() && options.five_points == FivePoints::usual) {
    options.five_points = FivePoints::either;
  }
}

PoseSetup set_up_pose(const Model& model, const PoseOptions& options, int landmarks,
                      const std::string& file, const Faces& sample) {
  PoseSetup setup;
  setup.options = options;
  setup.landmarks = landmarks;
  choose_layout(model, sample, file, setup);
  const auto points = static_cast<int>(setup.model.points.size());
  choose_camera(setup, sample, file);
  setup.is_face = pose::is_face(setup.model);
  setup.has_front = setup.is_face && looks_at_camera(setup.model);
  // A detector names a mirrored face's points by where they are in the image.
  if (setup.is_face && options.mirrored) setup.sources = setup.swapped_sources();
  if (setup.is_face && options.loss != Loss::squares) discount_jaw(setup.model);
  setup.model.weights.resize(points, 1);
  choose_modes(setup);
  measure_model(setup);

  setup.polish.modes = static_cast<int>(setup.model.modes.size());
  setup.polish.shape_prior = options.shape_prior;
  setup.polish.estimate_noise = !options.noise_px;
  setup.polish.fit_focal = setup.camera.fits_focal();

  setup.problem.form = make_form(setup, points);
  set_bounds(setup);
  append_lines(setup.model.points, setup.problem);
  for (const Mode& mode : setup.model.modes) append_lines(mode.displacement, setup.problem);
  setup.problem.polish = make_face_polish(setup.polish);
  return setup;
}

}  // namespace swarmfit::pose
