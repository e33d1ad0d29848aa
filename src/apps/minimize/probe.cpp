#include "apps/minimize/probe.hpp"

#include <cmath>

#include "base/parallel.hpp"

namespace swarmfit::minimization {

Probe::Probe(const Landscape& landscape, const Plan& plan, Meter& meter, bool by_magnitude,
             double looseness, Allowance allowance)
    : landscape_(landscape),
      plan_(plan),
      meter_(meter),
      frame_(landscape.axes, by_magnitude),
      looseness_(looseness),
      allowance_(allowance),
      point_work_(plan.iteration_work() / plan.particles) {}

bool Probe::rank(std::span<const double> places, std::span<double> ranks) {
  stop_ = reason_to_refuse(std::ssize(ranks));
  if (stop_ != Stop::running) return false;

  const std::size_t width = landscape_.axes.size();
  std::span<const double> points = places;
  if (!frame_.is_identity()) {
    const std::size_t free = frame_.dimensions();
    points_.resize(ranks.size() * width);
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      frame_.write_point(places.subspan(i * free, free), {&points_[i * width], width});
    }
    points = points_;
  }

  // Threads take whole vectors' worth of points. An outside function gets them all in one call.
  constexpr std::size_t kPack = 8;
  const double work = point_work_ * static_cast<double>(ranks.size());
  const int threads = landscape_.is_opaque ? 1 : threads_for(work, plan_.threads);
  in_parallel((ranks.size() + kPack - 1) / kPack, threads, [&](std::size_t from, std::size_t to) {
    const std::size_t first = from * kPack;
    const std::size_t count = std::min(to * kPack, ranks.size()) - first;
    landscape_.rank(points.subspan(first * width, count * width), looseness_,
                    ranks.subspan(first, count));
  });
  meter_.evaluations += std::ssize(ranks);

  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (std::isnan(ranks[i])) ranks[i] = infinity<double>();
    if (ranks[i] >= best_.rank) continue;
    const std::span<const double> point = points.subspan(i * width, width);
    best_.x.assign(point.begin(), point.end());
    best_.rank = ranks[i];
  }
  return true;
}

void Probe::finish_iteration() {
  --allowance_.iterations;
  meter_.report();
  if (!allowance_.is_polish) ++meter_.iterations;
  meter_.note(best_.rank, best_.x);
  meter_.trace(allowance_.is_polish);
}

Stop Probe::reason_to_refuse(std::int64_t count) const {
  if (best_.rank <= plan_.stop.target) return Stop::target;
  if (allowance_.iterations <= 0) return Stop::iterations;
  if (count > allowance_.last_evaluation - meter_.evaluations) return Stop::evaluations;
  return meter_.outside_stop();
}

}  // namespace swarmfit::minimization
