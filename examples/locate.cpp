// Minimizes a C++ function: finds the point that has the measured distances from three beacons.
#include <array>
#include <cmath>
#include <cstdio>
#include <swarmfit/swarmfit.hpp>

namespace {

struct Beacon {
  double x;
  double y;
  double distance;
};

constexpr std::array<Beacon, 3> kBeacons{{{0, 0, 50}, {100, 0, 80.62}, {0, 100, 67.08}}};

double misfit(std::span<const double> point) {
  double sum = 0;
  for (const Beacon& beacon : kBeacons) {
    const double miss = std::hypot(point[0] - beacon.x, point[1] - beacon.y) - beacon.distance;
    sum += miss * miss;
  }
  return sum;
}

}  // namespace

int main() {
  const swarmfit::Minimum found = swarmfit::minimize(misfit, {{-200, 200}, {-200, 200}},
                                                     {.keys = {{"stop.evaluations", 2000}}});
  std::printf("the point is at %.1f, %.1f\n", found.x[0], found.x[1]);
}
