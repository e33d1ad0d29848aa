#include "apps/minimize/black_box/brief.hpp"

#include <algorithm>
#include <utility>

namespace swarmfit::black_box {
namespace {

using minimization::spans_magnitudes;

// A frame leaves a periodic axis as it is, and the cells of a discrete one must stay too.
std::vector<Axis> with_cells_kept(std::vector<Axis> axes) {
  for (Axis& axis : axes) axis.periodic = axis.periodic || axis.discrete;
  return axes;
}

bool is_wide_without_zero(const Axis& axis) {
  return spans_magnitudes(axis) && (axis.lower > 0 || axis.upper < 0);
}

}  // namespace

Brief::Brief(Plan resolved, const Settings& wishes, std::vector<Dimension::Kind> kinds)
    : plan(std::move(resolved)),
      swarm(wishes.swarm),
      never_stalls(wishes.stop.stall == kStallOff),
      has_start(std::ranges::any_of(plan.problem.axes,
                                    [](const Axis& axis) { return !std::isnan(axis.start); })),
      has_continuous(std::ranges::any_of(
          plan.problem.axes, [](const Axis& axis) { return !axis.discrete && axis.width() > 0; })),
      has_discrete(std::ranges::any_of(plan.problem.axes, &Axis::discrete)),
      stretchable_(with_cells_kept(plan.problem.axes)),
      even_frame_(stretchable_, false),
      magnitude_frame_(stretchable_, true),
      has_wide_axis_(std::ranges::any_of(stretchable_, spans_magnitudes)),
      prefers_magnitudes_(std::ranges::any_of(stretchable_, is_wide_without_zero)) {
  for (std::size_t d = 0; d < kinds.size(); ++d) {
    const Dimension& axis = axes.emplace_back(Dimension{plan.problem.axes[d], kinds[d]});
    if (axis.width() > 0) patterns *= axis.is_discrete() ? axis.cells() : infinity<double>();
  }
}

Box Brief::box(bool by_magnitude) const {
  Box free;
  for (const Dimension& axis : axes) {
    if (axis.width() > 0) free.push_back({frame(by_magnitude).box()[free.size()], axis.kind});
  }
  return free;
}

bool Brief::goes_by_magnitude(int turn) const {
  return has_wide_axis_ && (turn % 2 == 0) == prefers_magnitudes_ &&
         std::ranges::count(without, "magnitudes") == 0;
}

Point Brief::start() const {
  Point middle;
  for (const Dimension& range : box(goes_by_magnitude(0))) middle.push_back(range.at(0.5));
  Point x(axes.size());
  std::ranges::transform(axes, x.begin(), &Range::lower);
  if (!middle.empty()) frame(goes_by_magnitude(0)).write_points(middle, x);
  for (std::size_t d = 0; d < x.size(); ++d) {
    if (const double guess = plan.problem.axes[d].start; !std::isnan(guess)) x[d] = guess;
  }
  return snapped(std::move(x));
}

Point Brief::snapped(Point x) const {
  for (std::size_t d = 0; d < x.size(); ++d) x[d] = axes[d].snapped(x[d]);
  return x;
}

}  // namespace swarmfit::black_box
