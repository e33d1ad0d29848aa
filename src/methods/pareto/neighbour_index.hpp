// Finds the points of a front that lie around a place, without reading all of them. The points are
// in blocks that a k-d tree has cut, and a search passes over the blocks that are out of its reach.
#pragma once

#include <cereal/types/array.hpp>
#include <vector>

#include "methods/pareto/hypervolume.hpp"
#include "methods/portable_bytes.hpp"

namespace swarmfit::pareto {

inline constexpr int kNobody = -1;

// All that decides which volume a place dominates alone.
struct Surroundings {
  // A point is as good in every objective. The rest is then incomplete.
  bool is_dominated = false;
  // That volume lies between the place and this corner, which may be infinitely far.
  Vector corner{};
  // The points that reach into that box, or touch it.
  std::vector<int> numbers;
  std::vector<Vector> places;
};

class NeighbourIndex {
 public:
  explicit NeighbourIndex(std::size_t objectives = 0) : objectives_(objectives) {}

  // The points are numbered from 0, without gaps.
  void rebuild(std::vector<Vector> places);
  void add(const Vector& place);
  // The last point takes its number.
  void remove(int number);

  [[nodiscard]] const Vector& place(int number) const { return places_[number]; }
  // It passes over the point `without`.
  void survey(const Vector& place, int without, Surroundings& found) const;

  void serialize(auto& archive) { archive(objectives_, places_, blocks_, block_of_); }

 private:
  struct Block {
    std::vector<int> numbers;
    Vector lowest{};  // no point of it is lower
    Vector centre{};

    void serialize(auto& archive) { archive(numbers, lowest, centre); }
  };

  void split(std::span<int> numbers, std::size_t largest);
  [[nodiscard]] std::size_t nearest_block(const Vector& place) const;
  template <std::size_t kSize>
  void survey_in(const Vector& place, int without, Surroundings& found) const;

  std::size_t objectives_;
  std::vector<Vector> places_;
  std::vector<Block> blocks_{1};
  std::vector<std::size_t> block_of_;
};

inline double squared_distance(const Vector& a, const Vector& b, std::size_t objectives) {
  double sum = 0;
  for (std::size_t i = 0; i < objectives; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

}  // namespace swarmfit::pareto
