#include "tests/support/clips.hpp"

#include <cmath>
#include <random>
#include <string>

namespace swarmfit::test {

double jaw_opening(double frame) { return std::sin(frame / 1.5); }

std::vector<double> project(const pose::Model& model, const std::vector<double>& shape,
                            const pose::TruePose& pose) {
  const auto as_vector = [](const pose::Point3& p) { return Vector3<double>{p[0], p[1], p[2]}; };
  const pose::SceneOptions camera;
  const auto rotation = rotation_of(pose.angles.yaw, pose.angles.pitch, pose.angles.roll);
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < model.points.size(); ++i) {
    Vector3<double> point = as_vector(model.points[i]);
    for (std::size_t mode = 0; mode < shape.size(); ++mode) {
      point = point + scaled(shape[mode], as_vector(model.modes[mode].displacement[i]));
    }
    const Vector3<double> c = transform(pose.translation, rotation, point);
    coordinates.push_back(camera.width / 2 + camera.focal * c.x / c.z);
    coordinates.push_back(camera.height / 2 + camera.focal * c.y / c.z);
  }
  return coordinates;
}

pose::Scene generate_clip(const pose::Model& model, const ClipOptions& options) {
  std::mt19937_64 random(options.seed);
  std::normal_distribution<double> normal;
  std::vector<double> shape(model.modes.size());
  for (double& value : shape) value = normal(random);

  pose::Scene clip;
  for (std::size_t frame = 0; frame < options.frames; ++frame) {
    shape.at(0) = jaw_opening(static_cast<double>(frame));
    clip.truth.push_back(options.motion(static_cast<double>(frame)));
    for (const double coordinate : project(model, shape, clip.truth.back())) {
      clip.faces.coordinates.push_back(coordinate + options.noise_px * normal(random));
    }
    clip.faces.ids.push_back("frame" + std::to_string(frame));
    clip.faces.broken.push_back(0);
  }
  return clip;
}

}  // namespace swarmfit::test
