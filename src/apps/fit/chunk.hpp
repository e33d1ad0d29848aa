// Solves a stretch of curves: the searches, a second polish for those that need it, and the rows.
#pragma once

#include <cstddef>

#include "apps/fit/policy.hpp"
#include "apps/fit/polish.hpp"
#include "apps/fit/results.hpp"

namespace swarmfit::fit {

class ChunkSolver {
 public:
  ChunkSolver(const Setup& setup, const runtime::Context& context);

  // Each curve's record in the piece reaches as far as its coordinates. An interrupt may leave the
  // piece empty.
  runtime::Piece solve(std::size_t first, std::size_t count);

  search::SwarmRunner& runner() { return runner_; }
  [[nodiscard]] const Presenter& presenter() const { return presenter_; }
  [[nodiscard]] search::Outcome outcome() const;

 private:
  [[nodiscard]] bool needs_extended(std::size_t curve, double cost) const;
  void refine(std::size_t first, std::size_t count);

  const Setup& setup_;
  search::SwarmRunner runner_;
  Policy policy_;
  Presenter presenter_;
  CurveLines lines_;
  double refining_ms_ = 0;
};

}  // namespace swarmfit::fit
