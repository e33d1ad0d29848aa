// One run of a `minimize` job: the driver, with the policy and the runner for a minimum.
#pragma once

#include "apps/minimize/runner.hpp"

namespace swarmfit::minimization {

class Minimizer {
 public:
  Minimizer(const Setup& setup, runtime::Context context);

  // From the checkpoint, if there is one, to the end.
  void run();
  // For the ranks that do not lead.
  void assist() { search::serve_tasks(runner_, *context_.communicator); }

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
