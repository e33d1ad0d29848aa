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

// A few of the curves, and what each search of them has found.
struct Sample {
  static constexpr std::size_t kCurves = 16;
  static constexpr int kSearchesInARound = 16;

  [[nodiscard]] const Candidate& best() const;
  [[nodiscard]] int agreeing() const;
  // Whether more searches are unlikely to find anything better.
  [[nodiscard]] bool is_confirmed() const;
  [[nodiscard]] bool is_in_doubt() const;

  std::vector<std::size_t> curves;
  std::vector<Candidate> candidates;
};

// The best, and then a few in other places that more curves might show to be better.
std::vector<Candidate> finalists_of(const Setup& setup, std::vector<Candidate> candidates);

// Whether the first gains more than noise could explain. Both are of the same curves.
bool is_clearly_better(const Setup& setup, const Candidate& one, const Candidate& other);

// The curves that it explains worst, at their place in it. A better minimum has most to gain there.
JointFit worst_curves_of(const Setup& setup, const Samples& samples, const JointFit& joint);

}  // namespace swarmfit::fit
