// Figures that are derived from the measurements: speed-ups, throughput and the crossover.
#include "bench/findings.hpp"

namespace swarmfit::bench {
namespace {

std::optional<double> time_in(Contest contest, const Contender* contender) {
  if (contender == nullptr) return std::nullopt;
  if (contest == Contest::job) return contender->warm.timing.total_ms;
  if (contest == Contest::equal_work) return contender->equal_work.timing.search_ms;
  if (!contender->same_quality) return std::nullopt;
  return contender->same_quality->timing.search_ms;
}

}  // namespace

std::optional<double> Sweep::gpu_lead_ms(const SweepPoint& point, bool with_startup) const {
  if (!point.cpu || !point.gpu) return std::nullopt;
  const double handicap = with_startup ? gpu_startup_ms : 0;
  return point.cpu->timing.total_ms - point.gpu->timing.total_ms - handicap;
}

std::optional<double> Sweep::crossover(bool with_startup) const {
  std::optional<double> winning_size;
  double winning_lead = 0;
  for (std::size_t i = points.size(); i-- > 0;) {
    const auto size = static_cast<double>(points[i].size);
    const double lead = gpu_lead_ms(points[i], with_startup).value_or(0);
    if (lead <= 0) {
      if (!winning_size) return std::nullopt;
      return size + (*winning_size - size) * -lead / (winning_lead - lead);
    }
    winning_size = size;
    winning_lead = lead;
  }
  return winning_size;
}

const Contender* Findings::find(const std::string& name) const {
  const auto found = std::ranges::find(contenders, name, &Contender::name);
  return found == contenders.end() ? nullptr : &*found;
}

std::optional<double> Findings::speed_up(const Contender& contender, Contest contest,
                                         const std::string& other) const {
  const auto theirs = time_in(contest, find(other));
  const auto ours = time_in(contest, &contender);
  return theirs && ours ? std::optional(*theirs / *ours) : std::nullopt;
}

Throughput Findings::throughput(const Contender& contender) const {
  const Measurement& work = contender.equal_work;
  const backends::Limits& limits = contender.limits;
  const double particles_per_second = 1e3 * work.whole.evaluations() / work.timing.search_ms;
  const double bytes = particles_per_second * plan.problem.form.dimensions * bytes_per_element();
  const double operations = particles_per_second * plan.iteration_work() / plan.particles;
  return {bytes, bytes / std::max(limits.add_bytes_per_second, limits.copy_bytes_per_second),
          operations, operations / limits.operations_per_second};
}

}  // namespace swarmfit::bench
