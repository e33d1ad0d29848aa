// An easy function, whose minimum is at (1, 1, 1).
#pragma once

#include <numeric>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit {

inline double bowl(std::span<const double> x) {
  return std::accumulate(x.begin(), x.end(), 0.0,
                         [](double sum, double value) { return sum + (value - 1) * (value - 1); });
}

inline std::vector<Bounds> box() { return {{-5, 5}, {-5, 5}, {0, 9}}; }

}  // namespace swarmfit
