#include "apps/pose/observations.hpp"

#include "apps/pose/host_residuals.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kWorkToPackAPoint = 500;

PackFaces packing_of(const PoseSetup& setup, backends::Executor& executor) {
  const PoseOptions& options = setup.options;
  const Form& form = setup.problem.form;
  const auto& calibration = options.camera.calibration;
  return {.form = form,
          .landmarks = setup.landmarks,
          .sources = executor.upload(setup.sources),
          .weights = executor.upload(setup.model.weights),
          .constants = executor.upload(std::span(setup.problem.constants).first(3 * form.stride)),
          .model_radius = setup.model_radius,
          .camera = setup.camera,
          .optics = calibration ? Optics(*calibration) : Optics(),
          .is_calibrated = calibration.has_value(),
          .is_normalized = options.normalized,
          .is_mirrored = options.mirrored,
          .has_shape_prior = options.shape_prior,
          .noise_px = options.noise_px.value_or(not_a_number()),
          .has_bounds = {options.bounds[kTx].has_value(), options.bounds[kTy].has_value(),
                         options.bounds[kTz].has_value()}};
}

Pinhole camera_or_none(const PoseSetup& setup, const Faces& faces, std::size_t face) {
  return setup.camera_of(faces, face).value_or(Pinhole{not_a_number(), 0, 0, 0, {}});
}

void add_faces(const Faces& faces, backends::Executor& executor, PackFaces& stage) {
  stage.coordinates = executor.upload(faces.coordinates);
  stage.confidences = executor.upload(faces.confidences);
  stage.broken = executor.upload(faces.broken);
}

Sighting pack_on_host(const PoseSetup& setup, const Faces& faces, std::size_t face,
                      std::span<double> row, const unsigned char* kept = nullptr) {
  backends::Executor host;
  PackFaces stage = packing_of(setup, host);
  add_faces(faces, host, stage);
  stage.camera = camera_or_none(setup, faces, face);
  return FacePacker<backends::HostTeam>(stage, static_cast<long long>(face), row.data()).pack(kept);
}

PackedFaces run_packing(PackFaces stage, std::size_t count, backends::Executor& executor) {
  stage.rows = executor.allocate<double>(count * stage.form.row_size());
  stage.sightings = executor.allocate<Sighting>(count);
  PackedFaces packed{stage, std::vector<Sighting>(count), {}};
  repack_faces(stage, count, executor, packed.sightings);
  return packed;
}

}  // namespace

void repack_faces(const PackFaces& stage, std::size_t picks, backends::Executor& executor,
                  std::span<Sighting> sightings) {
  executor.run(stage, picks, kWorkToPackAPoint * stage.form.terms);
  executor.download(stage.sightings, sightings);
  executor.wait();
}

PackedFaces pack_faces(const PoseSetup& setup, const Faces& faces, backends::Executor& executor) {
  PackFaces stage = packing_of(setup, executor);
  add_faces(faces, executor, stage);
  std::vector<Pinhole> cameras(faces.image_sizes.size() / 2);
  for (std::size_t i = 0; i < cameras.size(); ++i) cameras[i] = camera_or_none(setup, faces, i);
  stage.cameras = executor.upload(cameras);
  PackedFaces packed = run_packing(stage, faces.ids.size(), executor);
  packed.cameras = std::move(cameras);
  return packed;
}

PackedFaces pack_faces(const PoseSetup& setup, const Elements& coordinates,
                       backends::Executor& executor) {
  PackFaces stage = packing_of(setup, executor);
  stage.coordinates = executor.widen(coordinates);
  return run_packing(stage, coordinates.count / 2 / setup.landmarks, executor);
}

Sighting pack_face(const PoseSetup& setup, const Faces& faces, std::size_t face,
                   std::span<double> row) {
  return pack_on_host(setup, faces, face, row);
}

// No record says which landmarks its search left out. But if it left any out, all of them together
// typically miss by more than it says.
Sighting pack_as_fitted(const PoseSetup& setup, const Faces& faces, std::size_t face,
                        std::span<const double> record, std::span<double> row,
                        const PoseSetup* target) {
  const Sighting whole = pack_on_host(setup, faces, face, row);
  if (is_solved(whole.status) && misses_more_than_it_says(setup, row, record)) {
    backends::Executor executor;
    SelectInliers stage = selection_of(setup, executor);
    stage.rows = row.data();
    std::vector<unsigned char> kept(setup.points());
    const double* x = &record[kParameters];
    InlierSelector<backends::HostTeam>(stage, 0).select(view_of(x), x, stage.modes, kept.data());
    const Sighting part =
        pack_on_host(target == nullptr ? setup : *target, faces, face, row, kept.data());
    if (is_solved(part.status)) return part;
  } else if (target == nullptr) {
    return whole;
  }
  return pack_on_host(target == nullptr ? setup : *target, faces, face, row);
}

bool misses_more_than_it_says(const PoseSetup& setup, std::span<const double> row,
                              std::span<const double> record) {
  constexpr double kClearlyMore = 1.15;
  constexpr double kRounding = 1e-6;  // of the face's radius
  HostResiduals host(setup, setup.polish, row);
  host.residuals.cost(&record[kParameters]);
  return host.residuals.typical_error() >
         square(kClearlyMore * record[kTypicalMiss]) + square(kRounding * row[kRadius]);
}

SelectInliers selection_of(const PoseSetup& setup, backends::Executor& executor) {
  return {.form = setup.problem.form,
          .modes = setup.polish.modes,
          .constants = executor.upload(setup.problem.constants),
          .centroid = setup.centroid,
          .model_radius = setup.model_radius,
          .bounds = setup.polish.bounds};
}

}  // namespace swarmfit::pose
