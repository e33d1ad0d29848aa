#include "apps/minimize/gpu_functor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/minimize/black_box/domain.hpp"
#include "apps/minimize/solver.hpp"
#include "cuda/backend.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

class FunctorObjective final : public Objective {
 public:
  FunctorObjective(std::vector<Axis> bounds, KernelFunction kernel) : kernel_(std::move(kernel)) {
    axes = std::move(bounds);
    is_black_box = true;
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

  // A cost that is infinite must not win either.
  void fitness(std::span<const double> points, double /*looseness*/,
               std::span<double> costs) const override {
    function(points, costs);
    std::ranges::replace_if(costs, [](double cost) { return std::isinf(cost); }, not_a_number());
  }

  BatchFunction function;

 private:
  KernelFunction kernel_;
};

bool needs_the_host(const black_box::Statement& s) {
  return s.problem.maximize || s.has_formula() || !s.problem.constraints.empty() || s.is_noisy ||
         s.batch || s.timeout || !s.earlier.empty() || !s.box.history.empty() ||
         std::ranges::any_of(s.box.bounds.value(), &Axis::discrete);
}

}  // namespace

std::unique_ptr<search::Solver> make_gpu_functor_solver(const black_box::Statement& stated,
                                                        const Settings& settings) {
  const DeviceKind wish = settings.device.kind;
  if (wish == DeviceKind::cuda && needs_the_host(stated)) {
    throw InputError(
        "device: on a GPU, a functor is only minimized between bounds; maximize, integers, "
        "formulas, a history and the keys of a black box need device: cpu");
  }
  if ((wish != DeviceKind::cuda && wish != DeviceKind::automatic) || needs_the_host(stated))
    return {};
  if (settings.precision == Precision::float32) {
    throw InputError("precision: your own function is searched in float64");
  }
  auto objective =
      std::make_unique<FunctorObjective>(black_box::Domain(stated).axes(), stated.box.on_gpu);
  BatchFunction& function = objective->function;
  Setup setup(std::move(objective), settings);
  if (setup.plan.device.kind != DeviceKind::cuda) return {};
  // All of a run's points are evaluated on one device, so that their costs round alike.
  function =
      gpu::through_gpu(stated.box.on_gpu, setup.objective->axes.size(), setup.plan.device.index);
  return make_solver(std::move(setup));
}

}  // namespace swarmfit::minimization
