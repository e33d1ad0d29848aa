// The values that an integer or a listed parameter can take, which are its *rungs*.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "portable/numeric/range.hpp"

namespace swarmfit::inline problem {

struct Ladder {
  int axis = 0;
  Range range;                 // the lowest rung and the highest
  std::vector<double> listed;  // in order; empty for whole numbers
  bool has_log_scale = false;

  [[nodiscard]] double rungs() const {
    return listed.empty() ? range.width() + 1 : static_cast<double>(listed.size());
  }

  // Rungs count from 0, and those beyond an end are that end.
  [[nodiscard]] double at(double rung) const {
    rung = std::clamp(rung, 0.0, rungs() - 1);
    return listed.empty() ? range.lower + rung : listed[static_cast<std::size_t>(rung)];
  }

  // Between two rungs it has a fraction.
  [[nodiscard]] double rung_of(double value) const {
    if (listed.empty()) return value - range.lower;
    const auto above = std::upper_bound(listed.begin() + 1, listed.end() - 1, value);
    const double share = (value - above[-1]) / (*above - above[-1]);
    return static_cast<double>(above - listed.begin() - 1) + share;
  }

  // To and from the axis that a swarm searches: see formula/space.cpp.
  [[nodiscard]] double coordinate_of(double rung) const {
    if (!listed.empty()) return rung + 0.5;
    return has_log_scale ? std::log(at(rung)) : at(rung);
  }
  [[nodiscard]] double rung_at(double coordinate) const {
    const double value = has_log_scale ? std::exp(coordinate) : coordinate;
    const double rung = listed.empty() ? std::round(value) - range.lower : std::floor(coordinate);
    return std::clamp(rung, 0.0, rungs() - 1);
  }
};

}  // namespace swarmfit::inline problem
