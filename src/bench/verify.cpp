// The two checks: one step must agree closely, and whole runs must be about as good.
#include "bench/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/devices.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kSteppedRows = 8;
constexpr int kMostSteppedElements = 1 << 22;
// The share of particles that may differ. In a large swarm, rounding decides a few ties and bounds
// the other way.
constexpr double kStrayShare = 1e-3;
// A sound device can fail by chance, through a tie for the lead or a run of local minima. So it
// gets a second try.
constexpr int kTries = 2;

struct Agreement {
  std::size_t particles = 0;
  std::size_t strays = 0;
  double error = 0;
};

void compare(const Plan& plan, const backends::SwarmState& found,
             const backends::SwarmState& wanted, Agreement& agreement) {
  const Problem& problem = plan.problem;
  const double tolerance = plan.precision == Precision::float32 ? 1e-5 : 1e-11;
  // A pose that grazes the camera's plane magnifies rounding, and so may any formula.
  const double cost_tolerance =
      tolerance * (problem.has_polish() || problem.formula.program ? 1e3 : 100);
  const std::size_t dimensions = problem.form.dimensions;
  for (std::size_t particle = 0; particle < wanted.best_cost.size(); ++particle) {
    const double cost = wanted.best_cost[particle];
    bool agrees = found.best_cost[particle] == cost || std::abs(found.best_cost[particle] - cost) <=
                                                           cost_tolerance * (std::abs(cost) + 1);
    double error = 0;
    for (std::size_t d = 0; d < dimensions; ++d) {
      const std::size_t i = particle * dimensions + d;
      const double range = problem.axes[d].width();
      const double miss = std::abs(found.position[i] - wanted.position[i]);
      agrees = agrees && miss <= tolerance * range &&
               std::abs(found.velocity[i] - wanted.velocity[i]) <= tolerance * range;
      if (range > 0) error = std::max(error, miss / range);
    }
    ++agreement.particles;
    agreement.strays += agrees ? 0 : 1;
    if (agrees) agreement.error = std::max(agreement.error, error);
  }
}

}  // namespace

double check_step(const Workload& workload, const Request& request) {
  Plan plan = workload.plan(with_fixed_work(request));
  plan.particles =
      std::clamp(kMostSteppedElements / plan.problem.form.dimensions, 1, plan.particles);
  const auto backend = backends::make_backend(plan, plan.problem.rows);
  plan.device = {DeviceKind::reference, 0};
  const auto reference = backends::make_backend(plan, plan.problem.rows);
  const std::size_t rows = std::min({kSteppedRows, backend->capacity(), reference->capacity()});
  const std::vector<int> limits(rows, 1);

  const std::vector<double> sample = workload.sample_rows(with_fixed_work(request));
  Agreement agreement;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    for (backends::Backend* each : {backend.get(), reference.get()}) {
      const std::span<double> staging = each->staging();
      const std::size_t count = rows * (staging.size() / each->capacity());
      for (std::size_t i = 0; i < count; ++i) staging[i] = sample[i % sample.size()];
      each->load(backends::row_streams(plan.seed + attempt, 0, rows));
      each->start(limits);
      each->advance(1);
    }
    agreement = {};
    const std::vector<backends::SwarmState> found = backend->states();
    const std::vector<backends::SwarmState> wanted = reference->states();
    for (std::size_t row = 0; row < rows; ++row) compare(plan, found[row], wanted[row], agreement);
    const double allowed = kStrayShare * static_cast<double>(agreement.particles);
    if (static_cast<double>(agreement.strays) <= allowed) return agreement.error;
  }
  throw MachineError(fmt::format("after one step, {} of {} particles differ from the reference's",
                                 agreement.strays, agreement.particles));
}

QualityCheck::QualityCheck(const Workload& workload, const Request& reference, double budget_ms)
    : workload_(workload),
      extent_(affordable_extent(workload,
                                {.request = {reference.settings, 1}, .budget_ms = budget_ms})),
      reference_(sample(resized(reference, extent_))) {
  Request unmoved = resized(reference, {1, extent_.particles, 0});
  unmoved.settings.polish = false;
  // A short run may find no feasible point. Such runs are ignored here.
  const auto finite = [](double cost) { return std::isfinite(cost) ? cost : -infinity<double>(); };
  const double worst = std::ranges::max(reference_, {}, finite);
  const double unmoved_cost = median(sample(unmoved));
  const double gain =
      std::isfinite(unmoved_cost) ? std::max(unmoved_cost - worst, 0.0) : 10 * std::abs(worst);
  // The limit is twice the reference's worst cost, but well short of the cost before any move. Near
  // a cost of zero it allows for rounding.
  const double slack = std::min(std::abs(worst) + 1e-6 * gain, 0.1 * gain + 1e-4 * std::abs(worst));
  limit_ = std::isfinite(worst) ? worst + slack : worst;
}

double QualityCheck::check(const Request& request) const {
  const bool is_reference = request.settings.device.kind == DeviceKind::reference;
  Request runs = resized(request, extent_);
  double cost = median(is_reference ? reference_ : sample(runs));
  for (int attempt = 1; attempt < kTries && cost > limit_; ++attempt) {
    runs.settings.seed += kRuns;
    cost = median(sample(runs));
  }
  if (!std::isfinite(cost)) throw MachineError("its runs do not reach a finite cost");
  if (cost > limit_) {
    throw MachineError(fmt::format("its runs reach a median cost of {:.6g}, and {:.6g} is needed",
                                   workload_.sign() * cost, limit()));
  }
  return workload_.sign() * cost;
}

std::vector<double> QualityCheck::sample(Request request) const {
  // Each row of a batch has random numbers of its own.
  if (workload_.is_batch()) return workload_.solve({request.settings, kRuns}).costs;
  std::vector<double> costs;
  for (int run = 0; run < kRuns; ++run, ++request.settings.seed) {
    costs.push_back(workload_.solve(request).costs.front());
  }
  return costs;
}

}  // namespace swarmfit::bench
