// The minima that the searches of a shared fit have found, and how they compare.
#pragma once

#include <cstddef>
#include <vector>

#include "apps/fit/demands.hpp"
#include "apps/fit/shared/joint_fit.hpp"

namespace swarmfit::fit {

// A joint fit as if it were one curve's.
struct Candidate {
  // Its record has the first curve's coordinates, with like terms in order, and no variances.
  Candidate(const Setup& setup, const JointFit& joint);

  [[nodiscard]] double cost() const { return record[kCost]; }
  [[nodiscard]] std::span<const double> x() const {
    return std::span(record).subspan(kCoordinates, (record.size() - kCoordinates) / 2);
  }
  // Leaving a curve out never gains anything.
  [[nodiscard]] bool is_better_than(const Candidate& other) const {
    return left_out != other.left_out ? left_out < other.left_out : cost() < other.cost();
  }
  [[nodiscard]] bool agrees_with(const Candidate& other) const {
    return left_out == other.left_out && agree(cost(), other.cost(), summary);
  }

  std::size_t left_out;
  Summary summary;
  std::vector<double> record;
};

// The best, and then a few in other places that more curves might show to be better.
std::vector<Candidate> finalists_of(const Setup& setup, std::vector<Candidate> candidates);

}  // namespace swarmfit::fit
