// Solves a stretch of curves, in rounds of searches for those that are not yet settled.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "apps/fit/policy.hpp"
#include "apps/fit/polish.hpp"
#include "apps/fit/results.hpp"
#include "checkpoint/row_major.hpp"

namespace swarmfit::fit {

// A stretch of curves, solved.
struct Chunk {
  checkpoint::RowMajorTable results;
  std::vector<Status> statuses;
  std::vector<double> bests;  // the start of each curve's record, as far as its coordinates

  [[nodiscard]] std::size_t size() const { return results.rows(); }
  void serialize(auto& archive) { archive(results, statuses, bests); }
};

class ChunkSolver {
 public:
  ChunkSolver(const Setup& setup, Searcher& searcher, const Policy& policy);

  // An interrupt may leave the chunk empty.
  void solve(std::size_t first, std::size_t count, Chunk& chunk);

  [[nodiscard]] const Presenter& presenter() const { return presenter_; }
  [[nodiscard]] double refining_ms() const { return refining_ms_; }

 private:
  std::span<double> best(std::size_t row);
  bool search();
  bool plan_round(std::vector<std::size_t>& open, bool is_first);
  void keep(const Search& search, std::span<const double> record);
  bool needs_extended(std::size_t row);
  void refine();
  void write_results(Chunk& chunk);

  const Setup& setup_;
  Searcher& searcher_;
  const Policy& policy_;
  Presenter presenter_;
  CurveLines lines_;
  std::size_t record_size_;

  std::size_t first_ = 0;
  std::vector<Standing> standings_;
  std::vector<double> bests_;
  std::vector<Search> searches_;
  double refining_ms_ = 0;
};

}  // namespace swarmfit::fit
