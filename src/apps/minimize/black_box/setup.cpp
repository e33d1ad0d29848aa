#include "apps/minimize/black_box/setup.hpp"

#include <limits>
#include <utility>

#include "apps/minimize/setup.hpp"

namespace swarmfit::black_box {
namespace {

Plan plan_for(const Statement& stated, const Domain& domain, Settings& settings) {
  if (settings.device.kind == DeviceKind::cuda) {
    throw InputError(
        "device: cuda cannot call a function or a program on the host; write it as a formula");
  }
  if (settings.precision == Precision::float32) {
    throw InputError("precision: your own function is searched in float64");
  }
  if (stated.timeout && !stated.box.can_be_ended) {
    throw InputError("timeout: a call can be ended only if it has a process of its own");
  }
  if (settings.device.kind == DeviceKind::automatic) settings.device.kind = DeviceKind::cpu;
  Problem problem;
  problem.form.kind = ObjectiveKind::black_box;
  problem.form.dimensions = static_cast<int>(domain.axes().size());
  problem.axes = domain.axes();
  Plan plan = minimization::resolve_black_box(settings, std::move(problem));
  if (stated.problem.maximize) plan.stop.target *= -1;
  return plan;
}

}  // namespace

Setup::Setup(Statement problem, const Settings& wishes)
    : stated(std::move(problem)),
      domain(stated),
      settings(wishes),
      brief(plan_for(stated, domain, settings), wishes, domain.kinds()) {
  brief.is_noisy = stated.is_noisy;
  brief.has_constraints = !stated.problem.constraints.empty();
  brief.without = stated.without;
  choose_batch(1);
}

void Setup::choose_batch(int ranks) {
  // A run that reaches its target has to finish its group.
  constexpr std::size_t kLongestGroupWithATarget = 16;
  const bool follows_workers = stated.is_asynchronous || !stated.box.bounds;
  if (stated.batch || (follows_workers && stated.box.workers > 0)) {
    brief.batch = stated.batch.value_or(stated.box.workers * ranks);
    longest_group.reset();
    return;
  }
  const bool is_short = !std::isnan(brief.plan.stop.target) && !brief.is_plain();
  longest_group = is_short ? kLongestGroupWithATarget : std::numeric_limits<std::size_t>::max();
}

std::string Setup::device() const {
  return settings.device.kind == DeviceKind::reference ? "reference" : "cpu";
}

}  // namespace swarmfit::black_box
