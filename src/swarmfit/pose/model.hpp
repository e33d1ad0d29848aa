#pragma once

#include <array>
#include <string>
#include <vector>

namespace swarmfit {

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
};

}  // namespace swarmfit
