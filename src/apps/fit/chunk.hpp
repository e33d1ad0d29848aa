// Solves a stretch of curves: the searches, a second polish for those that need it, and the rows.
#pragma once

#include <cstddef>
#include <optional>

#include "apps/fit/policy.hpp"
#include "apps/fit/polish.hpp"
#include "apps/fit/results.hpp"

namespace swarmfit::fit {

struct CurveChunk {
  std::size_t first = 0;
  std::size_t count = 0;

  void serialize(auto& archive) { archive(first, count); }
};

class ChunkSolver final : public runtime::Worker<CurveChunk> {
 public:
  // Without demands, it finds them by a trial.
  ChunkSolver(const Setup& setup, const Plan& plan, const runtime::Context& context,
              const std::optional<Demands>& demands = {});

  // Each curve's record in the piece reaches as far as its coordinates.
  runtime::Piece solve(CurveChunk& chunk) override;
  Timing timing() override { return outcome().timing; }

  [[nodiscard]] const Demands& demands() const { return demands_; }
  search::SwarmRunner& runner() { return runner_; }
  [[nodiscard]] const Presenter& presenter() const { return presenter_; }
  [[nodiscard]] search::Outcome outcome() const;

 private:
  [[nodiscard]] bool needs_extended(std::size_t curve, double cost) const;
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
  CurveLines lines_;
  backends::Executor executor_;
  PackedCurves packed_;
  int results_gpu_;
  double refining_ms_ = 0;
};

}  // namespace swarmfit::fit
