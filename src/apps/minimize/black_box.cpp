#include "apps/minimize/black_box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cuda/backend.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

class BlackBoxObjective final : public Objective {
 public:
  explicit BlackBoxObjective(const BlackBox& stated)
      : function(stated.on_host), kernel_(stated.on_gpu) {
    axes = stated.axes;
    is_black_box = true;
    sign = stated.maximize ? -1 : 1;
    if (axes.empty()) throw InputError("bounds: expected a pair for each dimension");
    for (std::size_t d = 0; d < axes.size(); ++d) {
      const Axis& axis = axes[d];
      if (!std::isfinite(axis.width()) || axis.lower > axis.upper) {
        throw InputError(fmt::format("x[{}]: the bounds {} to {} are reversed or not finite", d,
                                     axis.lower, axis.upper));
      }
      if (axis.start < axis.lower || axis.start > axis.upper) {
        throw InputError(fmt::format("x[{}]: start {} is outside the bounds, {} to {}", d,
                                     axis.start, axis.lower, axis.upper));
      }
    }
  }

  [[nodiscard]] Problem problem() const override {
    Problem problem;
    problem.form.kind = ObjectiveKind::black_box;
    problem.form.dimensions = static_cast<int>(axes.size());
    problem.axes = axes;
    problem.black_box_on_gpu = kernel_;
    return problem;
  }

  [[nodiscard]] std::vector<double> row(double /*looseness*/) const override { return {}; }

  // A cost that is infinite, or left unwritten, must not win either.
  void fitness(std::span<const double> points, double /*looseness*/,
               std::span<double> costs) const override {
    std::ranges::fill(costs, not_a_number());
    function(points, costs);
    for (double& cost : costs) cost = std::isinf(cost) ? not_a_number() : sign * cost;
  }

  BatchFunction function;

 private:
  KernelFunction kernel_;
};

}  // namespace

Setup set_up_black_box(const BlackBox& problem, Settings settings, const Ablation& without) {
  if (problem.on_gpu && problem.maximize) {
    throw InputError("maximize takes no portable functor; minimize its negative");
  }
  if (!problem.on_gpu && settings.device.kind == DeviceKind::cuda) {
    throw InputError(
        "device: cuda cannot call a function that runs on the host; write it as a formula");
  }
  if (settings.precision == Precision::float32) {
    throw InputError("precision: your own function is searched in float64");
  }
  if (!problem.on_gpu && settings.device.kind == DeviceKind::automatic) {
    settings.device.kind = DeviceKind::cpu;
  }
  auto objective = std::make_unique<BlackBoxObjective>(problem);
  BatchFunction& function = objective->function;
  Setup setup(std::move(objective), settings, without);
  // All of a run's points are evaluated on one device, so that their costs round alike.
  if (const Device device = setup.plan.device; device.kind == DeviceKind::cuda) {
    function = gpu::through_gpu(problem.on_gpu, problem.axes.size(), device.index);
  }
  return setup;
}

}  // namespace swarmfit::minimization
