#include "apps/minimize/standings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::minimization {

Standings::Standings(const Landscape& landscape) : infeasible_rank_(landscape.infeasible_rank) {
  // Long flights end near the minimum, and would never show what size the costs are elsewhere.
  if (landscape.is_opaque) return;
  std::vector<double> x;
  x.reserve(landscape.axes.size());
  for (const Axis& axis : landscape.axes) x.push_back(std::lerp(axis.lower, axis.upper, 0.382));
  note_size(landscape.visit(std::move(x)).cost);
}

void Standings::note_size(double rank) {
  // Wide bounds make the usual cost huge, which must not make all small ones agree.
  if (std::abs(rank) < infeasible_rank_) size_ = std::clamp(std::abs(rank), size_, 1.0);
}

Standing Standings::enter(Point point) {
  const bool wins = best_.x.empty() || is_better(point, best_);
  Standing standing = wins && point.is_solution() ? Standing::better : Standing::worse;
  const Yardstick known = yardstick();
  if (point.is_solution() && std::abs(point.cost - known.rival) <= known.tolerance(point.cost)) {
    standing = Standing::agrees;
  }
  if (wins) best_ = std::move(point);
  return standing;
}

bool Yardstick::is_worth_pursuing(const Point& to, const Point& from) const {
  if (!to.is_solution() || !from.is_solution()) return to.violation < 0.99 * from.violation;
  return from.cost - to.cost > std::max(tolerance(to.cost), 1e-3 * (to.cost - rival));
}

double Yardstick::tolerance(double cost) const { return 1e-8 * std::abs(cost) + 1e-11 * size; }

}  // namespace swarmfit::minimization
