// One run of a `minimize` job: the driver, with the policy and the runner for a minimum.
#pragma once

#include <span>

#include "apps/minimize/runner.hpp"

namespace swarmfit::minimization {

class Minimizer {
 public:
  // With `waits_for_costs` it never calls the black box, and the caller uses `ask` and `tell`.
  Minimizer(const Setup& setup, runtime::Context context, bool waits_for_costs = false);

  // From the checkpoint, if there is one, to the end.
  void run();
  // For the ranks that do not lead.
  void assist() { search::serve_tasks(runner_, *context_.communicator); }

  // The next points, which follow each other. They are none once the run is over.
  std::span<const double> ask();
  void tell(std::span<const double> costs) { runner_.tell(costs); }

  [[nodiscard]] const Solution& best() const { return policy_.best(); }
  [[nodiscard]] const Effort& effort() const { return policy_.effort(); }
  [[nodiscard]] Doubt doubt() const { return policy_.doubt(); }
  search::Outcome outcome();

 private:
  const Setup& setup_;
  runtime::Context context_;
  search::SwarmBatch swarms_;
  Policy policy_;
  Tracer tracer_;
  Runner runner_;
  search::Driver<Search, Searches> driver_;
};

}  // namespace swarmfit::minimization
