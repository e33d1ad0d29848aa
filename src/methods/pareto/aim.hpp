// An *aim* turns the objectives into one cost, whose minimum is a chosen place on the front.
#pragma once

#include <cereal/types/array.hpp>
#include <cmath>

#include "methods/pareto/hypervolume.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::pareto {

inline double log_of_one_plus(double x) { return std::log1p(x); }

// One objective's part of that cost. `lag` is 0 at the aim's centre, and 1 at the far side of a box
// that starts there. Gains count by their logarithm, so the sum of the parts is lowest at the point
// that dominates most of that box. Losses count by their square, so a start may lie anywhere.
template <class T>
T part_of_aim(T lag) {
  const T gain = select(lag < 0.0, -lag, lag * 0.0);
  const T loss = lag + gain;
  return loss + loss * loss * 0.5 - log_of_one_plus(gain);
}

struct Aim {
  [[nodiscard]] double cost(std::span<const double> objectives) const {
    double sum = 0;
    for (std::size_t i = 0; i < objectives.size(); ++i) {
      sum += part_of_aim((objectives[i] - centre[i]) * slope[i]);
    }
    return size * sum;
  }

  Vector centre{};
  Vector slope{};  // of the lag
  // About the box's size as a share of the front, so that all costs are equally steep.
  double size = 1;

  void serialize(auto& archive) { archive(centre, slope, size); }
};

}  // namespace swarmfit::pareto
