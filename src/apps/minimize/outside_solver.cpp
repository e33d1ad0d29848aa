#include "apps/minimize/outside_solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "apps/minimize/point_solver.hpp"
#include "cuda/backend.hpp"
#include "problem/status.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::minimization {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

class OutsideLandscape final : public Landscape {
 public:
  explicit OutsideLandscape(const BlackBox& stated) : kernel_(stated.on_gpu) {
    if (stated.axes.empty()) throw InputError("bounds: expected a pair for each dimension");
    for (std::size_t d = 0; d < stated.axes.size(); ++d) {
      const Axis& axis = stated.axes[d];
      if (!std::isfinite(axis.upper - axis.lower) || axis.lower > axis.upper) {
        throw InputError(fmt::format("x[{}]: the bounds {} to {} are reversed or not finite", d,
                                     axis.lower, axis.upper));
      }
      if (axis.start < axis.lower || axis.start > axis.upper) {
        throw InputError(fmt::format("x[{}]: start {} is outside the bounds, {} to {}", d,
                                     axis.start, axis.lower, axis.upper));
      }
      axes.push_back(axis);
    }
    is_opaque = true;
    evaluate_with(stated.on_host);
  }

  void evaluate_with(BatchFunction function) {
    // A cost that is infinite, or left unwritten, must not win either.
    function_ = [function = std::move(function)](std::span<const double> points,
                                                 std::span<double> costs) {
      std::ranges::fill(costs, kNaN);
      function(points, costs);
      std::ranges::replace_if(costs, [](double cost) { return std::isinf(cost); }, kNaN);
    };
  }

  [[nodiscard]] Problem problem() const override {
    Form form{};
    form.kind = ObjectiveKind::black_box;
    form.dimensions = static_cast<int>(axes.size());
    Problem problem = problem_on(form, axes);
    problem.black_box = function_;
    problem.black_box_on_gpu = kernel_;
    return problem;
  }

  [[nodiscard]] std::vector<double> row(double /*looseness*/) const override { return {}; }

  void rank(std::span<const double> points, double /*looseness*/,
            std::span<double> ranks) const override {
    function_(points, ranks);
  }

  [[nodiscard]] double evaluate(std::span<const double> x,
                                std::span<double> /*values*/) const override {
    double cost = 0;
    function_(x, {&cost, 1});
    return cost;
  }

  // One-sided differences toward the middle of the box, at x and one more point for each dimension.
  void differentiate(std::span<const double> x, std::span<const double> weights,
                     std::span<double> gradient) const override {
    constexpr std::size_t kBatch = 256;
    const std::size_t n = x.size();
    const double here = evaluate(x, {});
    std::vector<double> points;
    for (std::size_t first = 0; first < n; first += kBatch) {
      const std::span<double> part = gradient.subspan(first, std::min(kBatch, n - first));
      points.clear();
      for (std::size_t i = 0; i < part.size(); ++i) {
        points.insert(points.end(), x.begin(), x.end());
        points[i * n + first + i] = nudged(axes[first + i], x[first + i]);
      }
      function_(points, part);
      for (std::size_t i = 0; i < part.size(); ++i) {
        const double step = points[i * n + first + i] - x[first + i];
        part[i] = step == 0 ? 0 : weights[0] * (part[i] - here) / step;
      }
    }
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> result(axes.size());
    for (std::size_t d = 0; d < axes.size(); ++d) result[d] = fmt::format("x[{}]", d);
    return result;
  }

  [[nodiscard]] Reading read(std::span<const double> x) const override {
    Reading reading{{x.begin(), x.end()}};
    for (std::size_t d = 0; d < x.size(); ++d) {
      if (is_at_bound(x[d], axes[d].lower, axes[d].upper)) reading.at_bound = true;
    }
    return reading;
  }

 private:
  // Short beside the range and beside x itself, but long enough to change x.
  static double nudged(const Axis& axis, double x) {
    const double range = axis.upper - axis.lower;
    const double scale = std::clamp(std::abs(x), std::min(range / 10, 1.0), range);
    const double step = std::max(1.5e-8 * scale, 1e-15 * std::abs(x));
    return std::clamp(x - axis.lower < range / 2 ? x + step : x - step, axis.lower, axis.upper);
  }

  BatchFunction function_;
  KernelFunction kernel_;
};

}  // namespace

std::unique_ptr<search::Solver> make_outside_solver(const BlackBox& problem, Settings settings,
                                                    const StrategyParts& parts) {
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
  auto owned = std::make_unique<OutsideLandscape>(problem);
  OutsideLandscape& landscape = *owned;
  auto solver = make_point_solver(std::move(owned), settings, parts);
  if (const Device device = solver->settings().device; device.kind == DeviceKind::cuda) {
    landscape.evaluate_with(gpu::through_gpu(problem.on_gpu, problem.axes.size(), device.index));
  }
  return solver;
}

}  // namespace swarmfit::minimization
