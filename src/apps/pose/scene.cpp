// Projects a model at random poses, and adds noise and outliers.
#include "apps/pose/scene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "portable/numeric/random.hpp"

namespace swarmfit::pose {
namespace {

// The standard library's distributions differ from one implementation to the next.
class Random {
 public:
  Random(Seed seed, std::size_t face) : stream_{seed, static_cast<Uint32>(face)} {}

  double between(double low, double high) {
    return low + (high - low) * uniform(draw(stream_, Uint32{0}, 0, round_++)[0]);
  }
  double within(double most) { return between(-most, most); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(between(0, 1)));
    return radius * cos_pi(between(0, 2));
  }

 private:
  Stream stream_;
  Uint32 round_ = 0;
};

std::vector<Point3> random_shape(const Model& model, double deviation, Random& random) {
  std::vector<Point3> points = model.points;
  for (const Mode& mode : model.modes) {
    const double amount = deviation * random.normal();
    for (std::size_t i = 0; i < points.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) points[i][axis] += amount * mode.displacement[i][axis];
    }
  }
  return points;
}

void add_outliers(const SceneOptions& options, std::size_t points, Random& random, double* face) {
  std::vector<std::size_t> order(points);
  std::iota(order.begin(), order.end(), 0);
  for (long thrown = std::lround(options.wild * static_cast<double>(points)); thrown > 0;
       --thrown) {
    const double place = random.between(0, static_cast<double>(order.size()));
    std::swap(order[std::min(static_cast<std::size_t>(place), order.size() - 1)], order.back());
    face[2 * order.back()] = random.between(0, options.width);
    face[2 * order.back() + 1] = random.between(0, options.height);
    order.pop_back();
  }
}

}  // namespace

Scene generate_scene(const Model& model, const SceneOptions& options) {
  Scene scene;
  std::vector<double>& coordinates = scene.faces.coordinates;
  for (std::size_t face = 0; face < options.faces; ++face) {
    Random random(options.seed, face);
    const Angles angles{random.within(options.most.yaw), random.within(options.most.pitch),
                        random.within(options.most.roll)};
    const double depth = random.between(options.depth.lower, options.depth.upper);
    const double reach = options.field / 2 * depth / options.focal;
    const Vector3<double> translation{random.within(reach * options.width),
                                      random.within(reach * options.height), depth};
    const Rotation<double> rotation = rotation_of(angles.yaw, angles.pitch, angles.roll);

    const std::size_t first = coordinates.size();
    for (const Point3& p : random_shape(model, options.shape, random)) {
      const Vector3<double> c = transform(translation, rotation, Vector3<double>{p[0], p[1], p[2]});
      coordinates.push_back(options.width / 2 + options.focal * c.x / c.z);
      coordinates.push_back(options.height / 2 + options.focal * c.y / c.z);
    }
    for (std::size_t i = first; options.noise_px > 0 && i < coordinates.size(); ++i) {
      coordinates[i] += options.noise_px * random.normal();
    }
    add_outliers(options, model.points.size(), random, &coordinates[first]);
    scene.faces.ids.push_back("face" + std::to_string(face));
    scene.faces.broken.push_back(0);
    scene.truth.push_back({angles, translation});
  }
  return scene;
}

}  // namespace swarmfit::pose
