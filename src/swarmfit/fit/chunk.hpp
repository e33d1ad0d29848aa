// Solves a stretch of curves, in rounds of searches for those that are not yet settled.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "swarmfit/core/curve_lines.hpp"
#include "swarmfit/fit/policy.hpp"
#include "swarmfit/fit/results.hpp"

namespace swarmfit::fit {

class ChunkSolver {
 public:
  ChunkSolver(const Setup& setup, Searcher& searcher, const Policy& policy);

  // False if an interrupt left it without results. Otherwise the getters describe these curves.
  bool solve(std::size_t first, std::size_t count);

  [[nodiscard]] const Presenter& presenter() const { return presenter_; }
  [[nodiscard]] const ResultRows& results() const { return results_; }
  [[nodiscard]] const std::vector<Status>& statuses() const { return statuses_; }
  [[nodiscard]] FittedCurves fitted();
  [[nodiscard]] double refining_ms() const { return refining_ms_; }

 private:
  std::span<double> best(std::size_t row);
  bool search();
  void keep(const Search& search, std::span<const double> record);
  bool needs_extended(std::size_t row);
  void refine();
  void write_results();

  const Setup& setup_;
  Searcher& searcher_;
  const Policy& policy_;
  Presenter presenter_;
  std::unique_ptr<CurveLines> lines_;
  std::size_t record_size_;

  std::size_t first_ = 0;
  std::vector<Standing> standings_;
  std::vector<double> bests_;
  std::vector<Search> searches_;
  std::vector<Status> statuses_;
  std::vector<double> misfits_;
  ResultRows results_;
  double refining_ms_ = 0;
};

}  // namespace swarmfit::fit
