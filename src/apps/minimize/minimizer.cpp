#include "apps/minimize/minimizer.hpp"

#include <algorithm>
#include <utility>

namespace swarmfit::minimization {

Minimizer::Minimizer(const Setup& setup, runtime::Context context)
    : setup_(setup),
      context_(std::move(context)),
      swarms_(setup.plan, context_.observer, swarms_at_once(setup)),
      policy_(setup, swarms_.budget()),
      tracer_(setup, context_.observer, policy_),
      runner_(setup, swarms_, tracer_, context_.ranks()),
      driver_(policy_, runner_, context_) {}

void Minimizer::run() {
  checkpoint::Checkpoint* const checkpoint = context_.checkpoint;
  if (checkpoint != nullptr) checkpoint->import_version1({setup_.plan, Table(), setup_.is_plain()});
  if (std::optional<checkpoint::Snapshot> saved = context_.take_resumed()) {
    if (!policy_.resume(*saved) && context_.observer.warn) {
      context_.observer.warn(
          "the checkpoint is from another release, so the searches that were under way start again "
          "from their best points");
    }
    swarms_.expect(std::move(saved->flights));
  }
  driver_.run();
  policy_.conclude();
  if (checkpoint != nullptr) checkpoint->save([&] { return policy_.snapshot({}); });
}

search::Outcome Minimizer::outcome() {
  search::Outcome outcome = swarms_.outcome(1);
  Timing& timing = outcome.timing;
  runner_.add_to(timing);
  timing.per_iteration_us =
      1e3 * timing.search_ms / static_cast<double>(std::max<std::int64_t>(effort().iterations, 1));
  if (setup_.plan.problem.integration && setup_.plan.device.kind == DeviceKind::cpu)
    outcome.device = "cpu";
  if (const std::string gpu = setup_.minima ? setup_.minima->gpu_name() : ""; !gpu.empty()) {
    const bool has_moved = setup_.plan.device.kind != DeviceKind::cuda;
    outcome.device = has_moved ? gpu + ", after a start on " + outcome.device : gpu;
  }
  outcome.interrupted = effort().stop == Stop::interrupted;
  return outcome;
}

}  // namespace swarmfit::minimization
