#include "methods/pareto/proposer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::pareto {
namespace {

// A descent leaves a flat or a hollow part of the front, so some moves on a formula do without.
constexpr double kChanceOfNoDescent = 0.3;
// The ends decide the box, so they get this many leaders' turns, and more while there are few.
constexpr double kTurnsOfAnchors = 20;
constexpr double kChanceOfAnchorAtFirst = 0.3;
constexpr double kChanceOfFreshDescent = 0.2;
constexpr double kChanceOfScatterToAnEnd = 0.7;

}  // namespace

Proposal Proposer::propose(Move move, Point base) {
  Proposal proposal{move, std::move(base)};
  const bool stays = move == Move::descend || move == Move::sweep;
  if (stays || (!sources_.is_black_box && !chance(kChanceOfNoDescent))) {
    proposal.descent = Descent::brief;
  }
  const std::vector<Trial>& leaders = front().leaders();
  // A black box has few descents, so those also start afresh and fill the gaps.
  const bool is_versatile = move == Move::descend && sources_.is_black_box;
  const bool is_fresh = move == Move::scatter || (is_versatile && chance(kChanceOfFreshDescent));
  if (is_fresh || leaders.empty()) {
    if (!is_fresh) {
      proposal.x = sources_.nearest[mover_.pick(1 + mover_.pick(sources_.nearest.size()))].x;
    }
    is_fresh ? mover_.scatter(proposal.x) : move_from(kNobody, proposal);
    if (!leaders.empty() && chance(kChanceOfScatterToAnEnd)) {
      aim_at_anchor(mover_.pick(front().objectives()), proposal);
    } else {
      proposal.aim = aim_anywhere();
    }
    return proposal;
  }

  const bool are_few = 4 * leaders.size() < front().capacity() || (stays && sources_.is_black_box);
  const bool is_of_anchor =
      move != Move::sweep &&
      chance(are_few ? kChanceOfAnchorAtFirst
                     : kTurnsOfAnchors / static_cast<double>(front().capacity()));
  const std::size_t anchor = mover_.pick(front().anchors().size());
  int leader = is_of_anchor ? front().anchors()[anchor] : any_leader();
  if (move == Move::between || (is_versatile && chance(0.5))) {
    // The widest gaps are beside the leaders that add most.
    const int rival = is_of_anchor ? leader : any_leader();
    if (front().contribution(rival) > front().contribution(leader)) leader = rival;
    go_between(leader, proposal);
    return proposal;
  }
  proposal.x = leaders[leader].x;
  move_from(leader, proposal);
  if (is_of_anchor) {
    aim_at_anchor(anchor, proposal);
  } else if (proposal.descent != Descent::none) {
    proposal.aim = aim_near(leader, move);
  }
  return proposal;
}

// With many objectives nearly all leaders touch, so it takes the nearest of several.
int Proposer::neighbour_of(int leader) {
  constexpr std::size_t kUsualNeighbours = 6;
  const std::vector<int>& around = front().neighbours(leader);
  if (around.empty()) return leader;
  const auto distance = [&](int other) {
    return squared_distance(front().place(leader), front().place(other), front().objectives());
  };
  int nearest = around[mover_.pick(around.size())];
  for (std::size_t more = around.size() / kUsualNeighbours; more > 0; --more) {
    const int other = around[mover_.pick(around.size())];
    if (distance(other) < distance(nearest)) nearest = other;
  }
  return nearest;
}

const Point& Proposer::other_point(int leader) {
  if (leader != kNobody && chance(0.5)) return front().leaders()[neighbour_of(leader)].x;
  const std::span<const Trial> best =
      sources_.nearest.empty() ? std::span(front().leaders()) : sources_.nearest;
  const std::size_t k = mover_.pick(best.size() + sources_.former.size());
  return k < best.size() ? best[k].x : sources_.former[k - best.size()];
}

void Proposer::move_from(int leader, Proposal& proposal) {
  constexpr double kShortestDifference = 0.05;
  constexpr double kShortestMix = 0.3;
  const Move move = proposal.move;
  Point& x = proposal.x;
  if (move == Move::nudge) mover_.nudge(x);
  if (move == Move::redraw) mover_.redraw(x);
  if (move == Move::borrow) mover_.borrow(x, other_point(leader));
  if (move != Move::difference && move != Move::mix && move != Move::between) return;
  const Point& from = other_point(leader);
  const Point& to = other_point(leader);
  const double share =
      mover_.by_magnitude(move == Move::mix ? kShortestMix : kShortestDifference, 1);
  move == Move::mix ? mover_.shift_few(x, from, to, share) : mover_.shift(x, from, to, share);
}

// It goes to the middle of the gap, or else a part of that way in either direction.
void Proposer::go_between(int leader, Proposal& proposal) {
  constexpr double kChanceOfGapAim = 0.7;
  const int other = neighbour_of(leader);
  const bool is_to_middle = chance(0.5);
  const double share = is_to_middle ? 0.3 + 0.4 * mover_.share() : mover_.share() - 0.5;
  const Point& own = front().leaders()[leader].x;
  mover_.shift(proposal.x = own, own, front().leaders()[other].x, share);
  if (proposal.descent == Descent::none) return;
  if (is_to_middle && other != leader && chance(kChanceOfGapAim)) {
    proposal.aim = aim_into_gap(leader, other);
    return;
  }
  Vector place{};
  for (std::size_t i = 0; i < front().objectives(); ++i) {
    place[i] = std::lerp(front().place(leader)[i], front().place(other)[i], share);
  }
  proposal.aim = front().aim_at(place, front().depths(leader));
}

// A small tie-break reaches the very end, and a large one is easier to descend on.
void Proposer::aim_at_anchor(std::size_t anchor, Proposal& proposal) {
  proposal.aim = front().aim_of_anchor(anchor, mover_.by_magnitude(1e-12, 1e-2));
  if (proposal.move == Move::descend) proposal.descent = Descent::thorough;
}

Aim Proposer::aim_near(int leader, Move move) {
  // A sweep fits parabolas, which suits a cost that is nearly a weighted sum.
  constexpr double kDepthOfASweep = 3;
  Vector place = front().place(leader);
  Vector depths = front().depths(leader);
  double stretch = 1;
  if (move == Move::sweep) {
    stretch = kDepthOfASweep / std::ranges::max(depths);
  } else if (move != Move::descend) {
    // A box that is elsewhere and smaller keeps the descent from returning to the leader.
    const double reach = mover_.by_magnitude(0.1, 3);
    for (std::size_t i = 0; i < front().objectives(); ++i) {
      place[i] += reach * depths[i] * (2 * mover_.share() - 1);
    }
    stretch = mover_.by_magnitude(0.1, 1);
  }
  for (double& depth : depths) depth *= stretch;
  return front().aim_at(place, depths);
}

// The box ends at the gap's far corner. A small one finds the front even where it is very hollow.
Aim Proposer::aim_into_gap(int leader, int other) {
  constexpr double kThinnestSide = 0.01;
  const Vector& a = front().place(leader);
  const Vector& b = front().place(other);
  const double least = kThinnestSide * std::sqrt(squared_distance(a, b, front().objectives()));
  const double part = mover_.by_magnitude(0.05, 0.5);
  Vector place{};
  Vector depths{};
  for (std::size_t i = 0; i < front().objectives(); ++i) {
    const double width = std::abs(a[i] - b[i]);
    depths[i] = std::max(part * (width + least), kLeastDepth);
    place[i] = std::max(a[i], b[i]) - part * width;
  }
  return front().aim_at(place, depths);
}

// Before there is a front nobody knows where it lies, and a huge box only weighs the objectives.
Aim Proposer::aim_anywhere() {
  const double size = front().leaders().empty() ? 100 : 1;
  Vector place{};
  Vector depths{};
  for (std::size_t i = 0; i < front().objectives(); ++i) {
    place[i] = mover_.share();
    depths[i] = size * mover_.by_magnitude(0.02, 1);
  }
  return front().aim_at(place, depths);
}

}  // namespace swarmfit::pareto
