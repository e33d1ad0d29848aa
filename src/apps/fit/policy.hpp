// How many searches a curve gets. They go on until enough of them agree on its best cost.
#pragma once

#include <cstddef>
#include <span>

#include "apps/fit/searcher.hpp"

namespace swarmfit::fit {

// A curve's searches so far.
struct Standing {
  int searches = 0;
  int agreeing = 0;
  std::int64_t evaluations = 0;

  void serialize(auto& archive) { archive(searches, agreeing, evaluations); }
};

// Whether two searches ended in the same minimum, as far as their costs can tell.
bool agree(double a, double b, const Summary& summary);

class Policy {
 public:
  // For many curves, it first tries a sample of them thoroughly, to learn how often a search fails
  // and what a good fit looks like.
  Policy(const Setup& setup, Searcher& searcher);

  // How many more to run side by side; 0 ends the curve.
  [[nodiscard]] int more_searches(const Standing& standing, std::span<const double> best,
                                  const Summary& summary) const;

 private:
  void learn(Searcher& searcher);
  [[nodiscard]] bool is_doubtful(std::span<const double> record) const;
  [[nodiscard]] bool is_typical(std::span<const double> record, const Summary& summary) const;

  const Setup& setup_;
  int most_;
  int needed_if_typical_ = 16;
  int needed_if_odd_ = 16;
  bool is_thorough_ = false;
  double typical_share_ = 0;  // of the flat cost
  double typical_cost_ = 0;   // of one point
};

}  // namespace swarmfit::fit
