// Tables that link the common landmark layouts to the 68-point one, and the symmetry of a face.
#include "apps/pose/layouts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "apps/refuse.hpp"
#include "portable/models/camera.hpp"

namespace swarmfit::pose {
namespace {

constexpr int kFullFace = 68;
constexpr int kOpenPose = 70;  // the 68, then the pupils
constexpr int kWflw = 98;
constexpr int kJawPoints = 17;

// Where the 68 are among the landmarks of a denser layout.
// clang-format off
constexpr std::array<int, kFullFace> kInWflw{
    0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32,                     // jaw
    33, 34, 35, 36, 37, 42, 43, 44, 45, 46,                                            // brows
    51, 52, 53, 54, 55, 56, 57, 58, 59,                                                // nose
    60, 61, 63, 64, 65, 67, 68, 69, 71, 72, 73, 75,                                    // eyes
    76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95};   // lips
constexpr std::array<int, kFullFace> kInMediaPipe{
    162, 234, 93, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 323, 454, 389,
    71, 63, 105, 66, 107, 336, 296, 334, 293, 301,
    168, 197, 5, 4, 75, 97, 2, 326, 305,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87};
// clang-format on

struct Run {
  int first;
  int last;
};

// The five points are the means of these runs of the 68.
constexpr std::array<Run, kFive> kFivePoints{{{36, 41}, {42, 47}, {30, 30}, {48, 48}, {54, 54}}};

// dlib's five are 45, 42, 36, 39 and 33 of the 68. The model takes them in an order that has the
// symmetry of the usual five.
constexpr std::array<int, kFive> kDlibFivePoints{36, 45, 33, 39, 42};
constexpr std::array<int, kFive> kInDlibFive{2, 0, 4, 3, 1};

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

Model five_point_model(const Model& face) {
  Model five{five_of(face.points), {}, {}};
  for (const Run& run : kFivePoints) {
    if (face.weights.empty()) break;
    five.weights.push_back(mean_over(run, face.weights, std::identity{}));
  }
  for (const Mode& mode : face.modes) five.modes.push_back({mode.name, five_of(mode.displacement)});
  return five;
}

std::vector<int> first(int count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Empty for a count that is no layout with the 68 in it.
std::vector<int> full_face_in(std::size_t landmarks) {
  switch (landmarks) {
    case kFullFace:
    case kOpenPose:
      return first(kFullFace);
    case kWflw:
      return {kInWflw.begin(), kInWflw.end()};
    case kMediaPipe:
    case kMediaPipeWithIrises:
      return {kInMediaPipe.begin(), kInMediaPipe.end()};
    default:
      return {};
  }
}

// WFLW's outline is the silhouette even in profile, where it lies far from the jaw and would make
// the yaw read low.
void discount_silhouette(Model& face) {
  constexpr double kShare = 0.1;
  discount_jaw(face);
  for (int i = 0; i < kJawPoints; ++i) face.weights[i] *= kShare;
}

// The x of the plane of symmetry.
double middle_of(const Model& face) {
  double total = 0;
  for (const Point3& point : face.points) total += point[0];
  return total / static_cast<double>(face.points.size());
}

double distance_in_mirror(const Point3& a, const Point3& b, double middle) {
  return std::hypot(a[0] + b[0] - 2 * middle, a[1] - b[1], a[2] - b[2]);
}

bool is_symmetric(const Model& model) {
  const std::vector<int> opposite = opposite_landmarks(static_cast<int>(model.points.size()));
  if (opposite.empty()) return false;
  const double middle = middle_of(model);
  double asymmetry = 0;
  double width = 0;
  for (std::size_t i = 0; i < opposite.size(); ++i) {
    const Point3& a = model.points[i];
    const Point3& b = model.points[opposite[i]];
    asymmetry += distance_in_mirror(a, b, middle);
    width += std::abs(a[0] - b[0]);
  }
  constexpr double kMostAsymmetry = 0.2;  // of the distance between opposite points
  return asymmetry < kMostAsymmetry * width;
}

}  // namespace

std::vector<int> opposite_landmarks(int points) {
  if (points == kFive) return {1, 0, 2, 4, 3};
  if (points != kFullFace) return {};
  // Each of these runs reads backwards in a mirror: jaw, brows, nostrils, upper lids, lips.
  constexpr std::array<Run, 8> kReversed{
      {{0, 16}, {17, 26}, {31, 35}, {48, 54}, {55, 59}, {60, 64}, {65, 67}, {36, 45}}};
  std::vector<int> opposite = first(kFullFace);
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
  const std::vector<int> full_face = full_face_in(model.points.size());
  return is_symmetric(full_face.empty() ? model : model.select(full_face));
}

bool looks_at_camera(const Model& face) {
  constexpr int kNoseTip = 30;
  constexpr int kNoseOfFive = 2;
  const std::vector<int> full_face = full_face_in(face.points.size());
  const Run all{0, static_cast<int>(face.points.size()) - 1};
  return face.points[full_face.empty() ? kNoseOfFive : full_face[kNoseTip]][2] <
         mean_over(all, face.points, [](const Point3& point) { return point[2]; });
}

bool look_like_dlib_five(const Faces& faces, int landmarks) {
  constexpr double kMostBend = 0.3;  // as a share of the nose's distance from the line
  int votes = 0;
  for (std::size_t face = 0; landmarks == kFive && face < faces.ids.size(); ++face) {
    const auto at = [&](std::size_t i) {
      const double* xy = &faces.coordinates[2 * (face * kFive + i)];
      return Point2{xy[0], xy[1]};
    };
    const auto aside = [&](std::size_t i) {
      return std::abs(determinant(at(2) - at(0), at(i) - at(0)));
    };
    const double excess = (aside(1) + aside(3)) / 2 - kMostBend * aside(4);
    if (!std::isnan(excess)) votes += excess < 0 ? 1 : -1;
  }
  return votes > 0;
}

// A dense layout needs no table: the model itself shows which points mirror each other.
std::vector<int> opposite_points(const Model& face) {
  std::vector<int> opposite = opposite_landmarks(static_cast<int>(face.points.size()));
  if (!opposite.empty()) return opposite;
  const double middle = middle_of(face);
  for (const Point3& point : face.points) {
    const auto nearest = std::ranges::min_element(face.points, {}, [&](const Point3& other) {
      return distance_in_mirror(point, other, middle);
    });
    opposite.push_back(static_cast<int>(nearest - face.points.begin()));
  }
  return opposite;
}

Model in_layout(const Model& model, int landmarks, const std::string& file, bool is_dlib_five) {
  const auto own = static_cast<int>(model.points.size());
  if (landmarks == own || (landmarks == kMediaPipeWithIrises && own == kMediaPipe)) return model;
  const bool has_full_face = own == kFullFace || (own > kFullFace && is_face(model));
  if (has_full_face) {
    Model face = model.select(full_face_in(own));
    if (is_dlib_five) return face.select({kDlibFivePoints.begin(), kDlibFivePoints.end()});
    if (landmarks == kFive) return five_point_model(face);
    if (landmarks == kWflw) discount_silhouette(face);
    if (!full_face_in(landmarks).empty()) return face;
  }
  refuse(file, "has {} landmarks to a face, but the model takes {}", landmarks,
         has_full_face ? "5, 68, 70, 98, 468 or 478" : std::to_string(own));
}

std::vector<int> landmarks_of_points(int points, int landmarks, bool is_dlib_five) {
  if (is_dlib_five) return {kInDlibFive.begin(), kInDlibFive.end()};
  return points == kFullFace ? full_face_in(landmarks) : first(points);
}

void discount_jaw(Model& face) {
  constexpr double kJawWeight = 0.2;
  if (!face.weights.empty() || face.points.size() != kFullFace) return;
  face.weights.assign(kFullFace, 1);
  std::fill_n(face.weights.begin(), kJawPoints, kJawWeight);
}

}  // namespace swarmfit::pose
