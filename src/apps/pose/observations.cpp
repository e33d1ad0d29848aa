#include "apps/pose/observations.hpp"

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

PackedFaces run_packing(PackFaces stage, std::size_t count, backends::Executor& executor) {
  stage.rows = executor.allocate<double>(count * stage.form.row_size());
  stage.sightings = executor.allocate<Sighting>(count);
  executor.run(stage, count, kWorkToPackAPoint * stage.form.terms);
  PackedFaces packed{stage.rows, stage.sightings, std::vector<Sighting>(count)};
  executor.download(stage.sightings, std::span(packed.sightings));
  executor.wait();
  return packed;
}

}  // namespace

PackedFaces pack_faces(const PoseSetup& setup, const Faces& faces, backends::Executor& executor) {
  PackFaces stage = packing_of(setup, executor);
  add_faces(faces, executor, stage);
  std::vector<Pinhole> cameras(faces.image_sizes.size() / 2);
  for (std::size_t i = 0; i < cameras.size(); ++i) cameras[i] = camera_or_none(setup, faces, i);
  stage.cameras = executor.upload(cameras);
  return run_packing(stage, faces.ids.size(), executor);
}

PackedFaces pack_faces(const PoseSetup& setup, const Elements& coordinates,
                       backends::Executor& executor) {
  PackFaces stage = packing_of(setup, executor);
  stage.coordinates = executor.widen(coordinates);
  return run_packing(stage, coordinates.count / 2 / setup.landmarks, executor);
}

Status pack_face(const PoseSetup& setup, const Faces& faces, std::size_t face,
                 std::span<double> row) {
  backends::Executor host;
  PackFaces stage = packing_of(setup, host);
  add_faces(faces, host, stage);
  stage.camera = camera_or_none(setup, faces, face);
  return FacePacker<backends::HostTeam>(stage, static_cast<long long>(face), row.data())
      .pack()
      .status;
}

}  // namespace swarmfit::pose
