// Generated faces with known poses, for tests and examples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "apps/pose/options.hpp"
#include "portable/numeric/geometry.hpp"

namespace swarmfit::pose {

struct SceneOptions {
  std::size_t faces = 1;
  std::uint64_t seed = 1;
  double width = 640;
  double height = 480;
  double focal = 600;
  Angles most{88, 55, 60};
  Range depth{300, 3000};
  double field = 1;  // the share of the image in which a face's centre may lie
  double shape = 0;  // the modes' standard deviation
  double noise_px = 0;
  double wild = 0;  // the share of landmarks thrown anywhere in the image
};

struct TruePose {
  Angles angles;
  Vector3<double> translation;
};

struct Scene {
  Faces faces;
  std::vector<TruePose> truth;
};

// What `landmarks: example` stands for, and data/faces.csv holds.
inline constexpr SceneOptions kExampleScene{.faces = 8,
                                            .most = {70, 30, 25},
                                            .depth = {450, 1200},
                                            .field = 0.5,
                                            .shape = 1,
                                            .noise_px = 1};

Scene generate_scene(const Model& model, const SceneOptions& options);

}  // namespace swarmfit::pose
