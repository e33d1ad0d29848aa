#include "methods/pareto/front.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/parallel.hpp"

namespace swarmfit::pareto {
namespace {

// The reference point lies a little beyond the worst of each objective, so that the ends count.
constexpr double kReference = 1.1;
// An end gives up no more than this share of its objective's range for the others.
constexpr double kTieBreakOfEnds = 1e-6;
constexpr double kTieBreakOfCorners = 1e-3;

// A smaller lead is rounding. Anchors that tie share one leader.
constexpr double kLeastLead = 1e-11;
// A lead counts as a gain of this much volume.
constexpr double kWorthOfALead = 0.1;

// While the box is far too small, a place far beyond it must not outweigh a gain within it.
double damped(double place) { return place > 2 ? 2 + std::log(place - 1) : place; }

bool is_no_worse(const Vector& a, const Vector& b) {
  return std::ranges::equal(a, b, std::less_equal());
}

}  // namespace

Front::Front(std::size_t objectives, std::size_t capacity)
    : objectives_(objectives), capacity_(capacity), index_(objectives) {
  scale_.fill(1);
}

Vector Front::place_of(const Trial& trial) const {
  // The volumes stay numbers however far a point is.
  constexpr double kFarthest = 1e25;
  Vector place{};
  for (std::size_t i = 0; i < objectives_; ++i) {
    place[i] = std::clamp((trial.objectives[i] - ideal_[i]) / scale_[i], -kFarthest, kFarthest);
  }
  return place;
}

double Front::weight(std::size_t anchor, std::size_t objective, double tie_break) const {
  const bool is_own = anchor % objectives_ == objective;
  return is_own == (anchor < objectives_) ? 1 : tie_break;
}

double Front::lead_over(std::size_t anchor, const Vector& place) const {
  const Vector& held = index_.place(anchors_[anchor]);
  const double tie_break = anchor < objectives_ ? kTieBreakOfEnds : kTieBreakOfCorners;
  double lead = 0;
  for (std::size_t i = 0; i < objectives_; ++i) {
    lead += weight(anchor, i, tie_break) * (damped(held[i]) - damped(place[i]));
  }
  return lead;
}

bool Front::is_anchor(int leader) const { return std::ranges::count(anchors_, leader) > 0; }

// Each thread keeps one, for its memory.
const Surroundings& Front::survey(const Vector& at, int without) const {
  thread_local Surroundings around;
  index_.survey(at, without, around);
  for (double& side : around.corner) side = std::min(side, kReference);
  return around;
}

double Front::volume_at(const Vector& at, const Surroundings& around) const {
  return around.is_dominated ? 0 : exclusive_volume(at, around.corner, around.places, objectives_);
}

double Front::measure(int leader) const {
  return volume_at(place(leader), survey(place(leader), leader));
}

void Front::note_contribution(int leader, double volume) {
  contributions_[leader] = volume;
  weakest_.emplace_back(volume, leader);
  std::ranges::push_heap(weakest_, std::greater());
}

void Front::rank_all() {
  weakest_.clear();
  for (int leader = 0; leader < std::ssize(leaders_); ++leader) {
    note_contribution(leader, contributions_[leader]);
  }
}

int Front::weakest(double bar) {
  for (int measured = kNobody; !weakest_.empty() && weakest_[0].first < bar;) {
    const auto [volume, leader] = weakest_[0];
    if (leader == measured && volume == contributions_[leader]) return leader;
    std::ranges::pop_heap(weakest_, std::greater());
    weakest_.pop_back();
    if (leader >= std::ssize(leaders_) || volume != contributions_[leader] || is_anchor(leader))
      continue;
    // Its neighbours may have changed since.
    note_contribution(leader, measure(leader));
    if (contributions_[leader] <= volume) return leader;
    measured = leader;
  }
  return kNobody;
}

void Front::remove(int leader) {
  const int last = static_cast<int>(leaders_.size()) - 1;
  index_.remove(leader);
  if (leader != last) {
    leaders_[leader] = std::move(leaders_[last]);
    note_contribution(leader, contributions_[last]);
    std::ranges::replace(anchors_, last, leader);
  }
  leaders_.pop_back();
  contributions_.pop_back();
}

double Front::take_anchors(int leader, std::span<const int> beaten) {
  if (anchors_.empty()) anchors_.assign(objectives_ == 2 ? 2 : 2 * objectives_, leader);
  double lead = 0;
  for (std::size_t k = 0; k < anchors_.size(); ++k)
    lead = std::max(lead, lead_over(k, place(leader)));
  const bool leads = lead > kLeastLead;
  for (std::size_t k = 0; k < anchors_.size(); ++k) {
    const bool is_beaten = std::ranges::count(beaten, anchors_[k]) > 0;
    if (is_beaten || (leads && lead_over(k, place(leader)) > -kLeastLead)) anchors_[k] = leader;
  }
  return leads ? std::min(lead, 1.0) : 0;
}

// The newcomer takes most from its nearest neighbour, so that one may now be the weakest.
std::pair<int, double> Front::loser(int newcomer, int nearest) {
  std::pair found(newcomer, is_anchor(newcomer) ? infinity<double>() : contributions_[newcomer]);
  if (found.second > 0 && nearest != kNobody && !is_anchor(nearest)) {
    if (const double rest = measure(nearest); rest < found.second) found = {nearest, rest};
  }
  if (const int weak = weakest(found.second); weak != kNobody) return {weak, contributions_[weak]};
  return found;
}

double Front::offer(const Trial& trial) {
  const Vector at = place_of(trial);
  const Surroundings& around = survey(at, kNobody);
  if (around.is_dominated) return 0;
  double gain = volume_at(at, around);
  std::vector<int> leaving;
  std::pair nearest(infinity<double>(), kNobody);
  for (const int other : around.numbers) {
    if (is_no_worse(at, place(other))) leaving.push_back(other);
    nearest = std::min(nearest, {squared_distance(at, place(other), objectives_), other});
  }

  const int own = static_cast<int>(leaders_.size());
  index_.add(at);
  contributions_.push_back(gain);
  leaders_.emplace_back();
  const double lead = take_anchors(own, leaving);
  if (leaving.empty() && leaders_.size() > capacity_) {
    const auto [weak, lost] = loser(own, nearest.second);
    if (weak == own && !is_anchor(own)) {
      remove(own);
      return 0;
    }
    if (weak != own) leaving.push_back(weak);
    // The difference of two estimates is mostly their error.
    constexpr double kTrustInEstimates = 0.02;
    gain =
        std::max(gain - lost, 0.0) * (objectives_ > kMostExactObjectives ? kTrustInEstimates : 1);
  }
  leaders_.back() = {trial, {}, trial.objectives};
  note_contribution(own, contributions_[own]);
  std::ranges::sort(leaving, std::greater());
  for (const int leader : leaving) remove(leader);
  // A point beyond the box has no volume yet, but it will widen the box.
  return gain + kWorthOfALead * lead;
}

void Front::offer_as_better(const Trial& trial) {
  const Vector at = place_of(trial);
  const auto is_beaten = [&](const Vector& other) { return is_no_worse(at, other); };
  if (std::ranges::any_of(survey(at, kNobody).places, is_beaten)) offer(trial);
}

void Front::choose_anchors() {
  for (std::size_t k = 0; k < anchors_.size(); ++k) {
    for (int leader = 0; leader < std::ssize(leaders_); ++leader) {
      if (lead_over(k, place(leader)) > kLeastLead) anchors_[k] = leader;
    }
  }
}

// A front may have a tail that is ever worse in one objective, for a trifle in another. So the box
// goes by the anchors, and only so far beyond them.
Range Front::range_of(std::size_t objective) const {
  constexpr double kMostStretch = 1.5;
  Range range{infinity<double>(), -infinity<double>()};
  double of_anchors = range.upper;
  for (const int anchor : anchors_)
    of_anchors = std::max(of_anchors, leaders_[anchor].objectives[objective]);
  for (std::size_t k = 0; k < leaders_.size(); ++k) {
    const double value = leaders_[k].objectives[objective];
    range.lower = std::min(range.lower, value);
    if (contributions_[k] > 0) range.upper = std::max(range.upper, value);
  }
  const double farthest = of_anchors + (kMostStretch - 1) * (of_anchors - range.lower);
  return {range.lower, std::clamp(range.upper, of_anchors, farthest)};
}

double Front::rescale(const Vector& spreads, int threads) {
  // A range below these shares of an objective's size and of its spread is taken for rounding.
  constexpr double kLeastOfSize = 1e-11;
  constexpr double kLeastOfSpread = 1e-14;
  if (leaders_.empty()) {
    scale_ = spreads;
    return 0;
  }
  double shift = 0;
  for (std::size_t i = 0; i < objectives_; ++i) {
    const Range range = range_of(i);
    const double least = kLeastOfSize * std::abs(range.lower) + kLeastOfSpread * spreads[i];
    const double scale = range.width() > least ? range.width() : spreads[i];
    shift =
        std::max(shift, (std::abs(range.lower - ideal_[i]) + std::abs(scale - scale_[i])) / scale);
    ideal_[i] = range.lower;
    scale_[i] = scale;
  }
  std::vector<Vector> places;
  places.reserve(leaders_.size());
  for (const Trial& leader : leaders_) places.push_back(place_of(leader));
  index_.rebuild(std::move(places));
  choose_anchors();
  in_parallel(leaders_.size(), threads, [&](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k) contributions_[k] = measure(static_cast<int>(k));
  });
  rank_all();
  return std::min(shift, 1.0);
}

void Front::shrink_to(std::size_t capacity) {
  capacity_ = capacity;
  anchors_.resize(std::min({anchors_.size(), objectives_, capacity}));
  rank_all();
  while (leaders_.size() > capacity) remove(weakest(infinity<double>()));
}

const std::vector<int>& Front::neighbours(int leader) const {
  return survey(place(leader), leader).numbers;
}

Vector Front::depths(int leader) const {
  // For a leader that adds nothing, or next to it.
  constexpr double kUsualDepth = 0.05;
  const Surroundings& around = survey(place(leader), leader);
  const double volume = volume_at(place(leader), around);
  Vector depths{};
  for (std::size_t i = 0; i < objectives_; ++i) {
    const double face =
        volume > 0 ? exclusive_face(place(leader), around.corner, around.places, objectives_, i)
                   : 0;
    depths[i] = face > 0 ? std::clamp(volume / face, kLeastDepth, kReference) : kUsualDepth;
  }
  return depths;
}

Aim Front::aim_at(const Vector& place, const Vector& depths) const {
  Aim aim{.size = 0};
  for (std::size_t i = 0; i < objectives_; ++i) {
    aim.centre[i] = ideal_[i] + scale_[i] * place[i];
    aim.slope[i] = 1 / (scale_[i] * depths[i]);
    aim.size += 1 / depths[i];
  }
  aim.size = 1 / aim.size;
  return aim;
}

// In so large a box the cost is nearly a weighted sum.
Aim Front::aim_of_anchor(std::size_t anchor, double tie_break) const {
  constexpr double kDepth = 10;
  Vector depths{};
  for (std::size_t i = 0; i < objectives_; ++i) depths[i] = kDepth / weight(anchor, i, tie_break);
  return aim_at(place(anchors_[anchor]), depths);
}

}  // namespace swarmfit::pareto
