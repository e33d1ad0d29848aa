// The exact volume is that of WFG (While, Bradstreet and Barone, 2012), with a box that shrinks at
// each level. The estimate measures rays from the point (Shang, Ishibuchi and Ni, 2020).
#include "methods/pareto/hypervolume.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "methods/draws.hpp"

namespace swarmfit::pareto {
namespace {

template <std::size_t kSize>
using Short = std::array<double, kSize>;

// It reads the first `kSize` numbers of each argument.
template <std::size_t kSize, class Long>
double exact_volume(const Long& point, const Long& far_corner, std::span<const Long> others) {
  Short<kSize> corner;
  std::copy_n(far_corner.begin(), kSize, corner.begin());
  // A point that is worse in only one objective cuts the box off there.
  for (const Long& other : others) {
    int worse = 0;
    std::size_t where = 0;
    for (std::size_t i = 0; i < kSize; ++i) {
      worse += other[i] > point[i] ? 1 : 0;
      where = other[i] > point[i] ? i : where;
    }
    if (worse == 0) return 0;
    if (worse == 1) corner[where] = std::min(corner[where], other[where]);
  }
  double volume = 1;
  for (std::size_t i = 0; i < kSize; ++i) volume *= std::max(corner[i] - point[i], 0.0);
  if constexpr (kSize > 1) {
    if (volume == 0) return 0;
    thread_local std::vector<Short<kSize>> scratch;
    std::vector<Short<kSize>>& inside = scratch;
    inside.clear();
    for (const Long& other : others) {
      Short<kSize> limited;
      bool is_inside = true;
      for (std::size_t i = 0; i < kSize; ++i) {
        limited[i] = std::max(other[i], point[i]);
        is_inside &= other[i] < corner[i];
      }
      if (is_inside) inside.push_back(limited);
    }
    // In the order of the last objective, each point takes away a prism.
    std::ranges::sort(inside, {}, [](const Short<kSize>& x) { return x.back(); });
    std::size_t kept = 0;
    for (const Short<kSize>& next : inside) {
      const double base =
          exact_volume<kSize - 1, Short<kSize>>(next, corner, std::span(inside).first(kept));
      volume -= base * (corner.back() - next.back());
      if (base > 0) inside[kept++] = next;
    }
  }
  return std::max(volume, 0.0);
}

constexpr std::size_t kRays = 256;
using OfRays = std::array<float, kRays>;

// Rays toward random points of the unit box, each scaled to end on its surface. These are the
// reciprocals of their coordinates.
std::array<OfRays, kMostObjectives> inverse_rays(std::size_t objectives) {
  std::array<OfRays, kMostObjectives> rays{};
  for (std::size_t k = 0; k < kRays; ++k) {
    Draws draws({0, 0}, 0, k);
    for (std::size_t i = 0; i < objectives; ++i) {
      rays[i][k] = i == k % objectives ? 1 : static_cast<float>(1 / draws.share());
    }
  }
  return rays;
}

template <std::size_t kSize>
double estimated_volume(const Vector& point, const Vector& corner, std::span<const Vector> others) {
  static const auto rays = inverse_rays(kSize);
  double box = 1;
  for (std::size_t i = 0; i < kSize; ++i) box *= std::max(corner[i] - point[i], 0.0);
  if (box == 0) return 0;
  OfRays lengths;
  lengths.fill(1);
  for (const Vector& other : others) {
    OfRays hits{};
    for (std::size_t i = 0; i < kSize; ++i) {
      if (other[i] <= point[i]) continue;
      const auto gap = static_cast<float>((other[i] - point[i]) / (corner[i] - point[i]));
      for (std::size_t k = 0; k < kRays; ++k) hits[k] = std::max(hits[k], gap * rays[i][k]);
    }
    for (std::size_t k = 0; k < kRays; ++k) lengths[k] = std::min(lengths[k], hits[k]);
  }
  double sum = 0;
  for (const double length : lengths) {
    double cone = 1;
    for (std::size_t i = 0; i < kSize; ++i) cone *= length;
    sum += cone;
  }
  return box * sum / kRays;
}

}  // namespace

double exclusive_volume(const Vector& point, const Vector& corner, std::span<const Vector> others,
                        std::size_t objectives) {
  constexpr std::array<double (*)(const Vector&, const Vector&, std::span<const Vector>),
                       kMostObjectives>
      kByCount{exact_volume<1, Vector>, exact_volume<2, Vector>, exact_volume<3, Vector>,
               exact_volume<4, Vector>, exact_volume<5, Vector>, exact_volume<6, Vector>,
               estimated_volume<7>,     estimated_volume<8>,     estimated_volume<9>,
               estimated_volume<10>};
  return kByCount.at(objectives - 1)(point, corner, others);
}

double exclusive_face(Vector point, Vector corner, std::span<const Vector> others,
                      std::size_t objectives, std::size_t along) {
  const std::size_t last = objectives - 1;
  thread_local std::vector<Vector> level;
  level.clear();
  for (const Vector& other : others) {
    if (other[along] <= point[along]) level.emplace_back(other)[along] = other[last];
  }
  point[along] = point[last];
  corner[along] = corner[last];
  return exclusive_volume(point, corner, level, last);
}

}  // namespace swarmfit::pareto
