// The restart policy for a chunk of curves. A curve's searches go on until enough of them agree on
// its best cost.
#pragma once

#include <cstddef>
#include <span>

#include "apps/fit/setup.hpp"
#include "search/batch_policy.hpp"

namespace swarmfit::fit {

// Levenberg-Marquardt on the back end gets so many. A curve that needs more goes to the refiner.
inline constexpr int kPolishEvaluations = 100;

// How the runner packs a curve's row, and how long it polishes.
search::SwarmWork swarm_work(const Setup& setup, const OpenCurves& curves);

// Whether two searches ended in the same minimum, as far as their costs can tell.
bool agree(double a, double b, const Summary& summary);

// What a curve's best fit must show for its searches to end.
struct Demands {
  // The searches that must agree, on a fit that looks typical and on one that does not.
  int if_typical = 16;
  int if_odd = 16;
  // A typical fit's cost is at most this share of a constant's, and at most this for each point.
  double typical_share = 0;
  double typical_cost = 0;

  [[nodiscard]] bool is_typical(const Setup& setup, std::span<const double> record,
                                const Summary& summary) const;
};

class Policy : public search::BatchPolicy {
 public:
  Policy(const Setup& setup, const OpenCurves& curves, search::SwarmRunner& runner,
         const runtime::Context& context, const Demands& demands);

  // What `restarts` and `stop.evaluations` allow for one curve.
  static int most_searches(const Plan& plan);

 protected:
  [[nodiscard]] search::SwarmTask search_of(std::size_t curve, int number) const;

 private:
  int more_searches(std::size_t row) override;
  [[nodiscard]] search::SwarmTask task(std::size_t row, int number) const override;
  void keep(std::size_t row, const Progress<double>& swarm,
            std::span<const double> record) override;

  const Setup& setup_;
  const OpenCurves& curves_;
  Demands demands_;
  int most_;
};

}  // namespace swarmfit::fit
