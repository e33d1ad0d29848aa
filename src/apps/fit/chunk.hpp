// Solves a stretch of curves: the searches, a second polish for those that need it, and the rows.
#pragma once

#include <cstddef>
#include <optional>

#include "apps/fit/curve_solver.hpp"
#include "apps/fit/policy.hpp"

namespace swarmfit::fit {

class ChunkSolver final : public CurveSolver {
 public:
  // Without demands, it finds them by a trial.
  ChunkSolver(const Setup& setup, const Plan& plan, const runtime::Context& context,
              const std::optional<Demands>& demands = {});

  runtime::Piece solve(CurveChunk& chunk) override;
  // All of that but the rows. The result lasts until the next call, and is empty after an
  // interrupt.
  std::optional<FittedChunk> search(const CurveChunk& chunk);

  [[nodiscard]] search::Outcome outcome() const override;
  [[nodiscard]] std::size_t most_in_a_chunk() override;
  [[nodiscard]] const Demands& demands() const { return demands_; }
  search::SwarmRunner& runner() { return runner_; }

 private:
  [[nodiscard]] bool needs_extended(std::size_t curve, double cost) const;
  [[nodiscard]] bool needs_refining(std::size_t curve, std::span<const double> record) const;
  // Makes the chunk ready for its searches, and returns all but what they add to it.
  FittedChunk open(const CurveChunk& chunk);
  std::vector<Doubt> doubts(const CurveChunk& chunk);
  [[nodiscard]] bool is_against_overflow(std::size_t curve, std::span<const double> record) const;
  void fetch_points(const CurveChunk& chunk, std::span<const std::size_t> rows);
  void refine(const CurveChunk& chunk);

  const Setup& setup_;
  OpenCurves curves_;
  search::SwarmRunner runner_;
  Demands demands_;
  Policy policy_;
  Presenter presenter_;
  std::vector<Doubt> doubts_;
  backends::Executor executor_;
  PackedCurves packed_;
  int results_gpu_;
  double refining_ms_ = 0;
};

}  // namespace swarmfit::fit
