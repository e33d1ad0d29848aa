// The 3D model whose pose is sought: a mean shape and its linear modes.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace swarmfit::pose {

using Point3 = std::array<double, 3>;

// A displacement of every point, at one standard deviation.
struct Mode {
  std::string name;
  std::vector<Point3> displacement;
};

// An object's landmarks in its own frame, in millimetres.
struct Model {
  std::vector<Point3> points;
  std::vector<double> weights;  // one for each point, or empty if the model states none
  std::vector<Mode> modes;

  // The model of these points alone, in this order.
  [[nodiscard]] Model select(const std::vector<int>& indices) const {
    const auto pick = [&]<class T>(const std::vector<T>& values) {
      std::vector<T> picked;
      picked.reserve(indices.size());
      for (const int index : indices) picked.push_back(values.at(index));
      return picked;
    };
    Model part{pick(points), weights.empty() ? weights : pick(weights), modes};
    for (Mode& mode : part.modes) mode.displacement = pick(mode.displacement);
    return part;
  }
};

}  // namespace swarmfit::pose
