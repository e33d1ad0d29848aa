#include "swarmfit/pose/layouts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "swarmfit/core/error.hpp"

namespace swarmfit {
namespace {

constexpr int kFullFace = 68;
constexpr int kJawPoints = 17;

struct Run {
  int first;
  int last;
};

// The five points are the means of these runs of the 68.
constexpr std::array<Run, 5> kFivePoints{{{36, 41}, {42, 47}, {30, 30}, {48, 48}, {54, 54}}};

template <class T, class Part>
double mean_over(const Run& run, const std::vector<T>& values, const Part& part) {
  double total = 0;
  for (int i = run.first; i <= run.last; ++i) total += part(values[i]);
  return total / (run.last - run.first + 1);
}

std::vector<Point3> five_of(const std::vector<Point3>& points) {
  std::vector<Point3> five;
  for (const Run& run : kFivePoints) {
    const auto along = [&](int axis) {
      return mean_over(run, points, [axis](const Point3& point) { return point[axis]; });
    };
    five.push_back({along(0), along(1), along(2)});
  }
  return five;
}

}  // namespace

std::vector<int> opposite_landmarks(int points) {
  if (points == std::ssize(kFivePoints)) return {1, 0, 2, 4, 3};
  if (points != kFullFace) return {};
  // Each of these runs reads backwards in a mirror: jaw, brows, nostrils, upper lids, lips.
  constexpr std::array<Run, 8> kReversed{
      {{0, 16}, {17, 26}, {31, 35}, {48, 54}, {55, 59}, {60, 64}, {65, 67}, {36, 45}}};
  std::vector<int> opposite(kFullFace);
  std::iota(opposite.begin(), opposite.end(), 0);
  for (const Run& run : kReversed) {
    std::reverse(opposite.begin() + run.first, opposite.begin() + run.last + 1);
  }
  for (const auto [left, right] : {std::array{40, 47}, std::array{41, 46}}) {  // the lower lids
    opposite[left] = right;
    opposite[right] = left;
  }
  return opposite;
}

bool is_face(const Model& model) {
  const std::vector<int> opposite = opposite_landmarks(static_cast<int>(model.points.size()));
  if (opposite.empty()) return false;
  double middle = 0;
  for (const Point3& point : model.points)
    middle += point[0] / static_cast<double>(opposite.size());
  double asymmetry = 0;
  double width = 0;
  for (std::size_t i = 0; i < opposite.size(); ++i) {
    const Point3& a = model.points[i];
    const Point3& b = model.points[opposite[i]];
    asymmetry += std::hypot(a[0] + b[0] - 2 * middle, a[1] - b[1], a[2] - b[2]);
    width += std::abs(a[0] - b[0]);
  }
  return asymmetry < 0.2 * width;
}

Model in_layout(const Model& model, int points, const std::string& file) {
  const auto own = static_cast<int>(model.points.size());
  if (points == own) return model;
  if (own != kFullFace || points != std::ssize(kFivePoints)) {
    throw InputError(fmt::format("{}: has {} landmarks to a face, but the model takes {}{}", file,
                                 points, own, own == kFullFace ? " or 5" : ""));
  }
  Model five{five_of(model.points), {}, {}};
  for (const Run& run : kFivePoints) {
    if (!model.weights.empty())
      five.weights.push_back(mean_over(run, model.weights, std::identity{}));
  }
  for (const Mode& mode : model.modes)
    five.modes.push_back({mode.name, five_of(mode.displacement)});
  return five;
}

void discount_jaw(Model& face) {
  constexpr double kJawWeight = 0.2;
  if (!face.weights.empty() || face.points.size() != kFullFace) return;
  face.weights.assign(kFullFace, 1);
  std::fill_n(face.weights.begin(), kJawPoints, kJawWeight);
}

}  // namespace swarmfit
