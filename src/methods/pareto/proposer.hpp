// Makes one proposal for a front: a point to start at, and an aim to descend to from there.
#pragma once

#include <span>

#include "methods/pareto/front.hpp"
#include "methods/pareto/moves.hpp"
#include "methods/pareto/shares.hpp"

namespace swarmfit::pareto {

// What follows the move.
enum class Descent : std::uint8_t { none, brief, thorough };

struct Proposal {
  Move move = Move::scatter;
  Point x;
  Descent descent = Descent::none;
  Aim aim{};

  void serialize(auto& archive) { archive(move, x, descent, aim); }
};

class Proposer {
 public:
  // The points that it goes by.
  struct Sources {
    const Front& front;
    std::span<const Trial> nearest;  // while the front is empty, the least infeasible, in order
    std::span<const Point> former;   // any others
    bool is_black_box;
  };

  Proposer(const Sources& sources, Mover mover) : sources_(sources), mover_(mover) {}

  // `base` has the values of the fixed dimensions. Without any source, the move must be a scatter.
  Proposal propose(Move move, Point base);

 private:
  [[nodiscard]] const Front& front() const { return sources_.front; }
  bool chance(double share) { return mover_.share() < share; }
  int any_leader() { return static_cast<int>(mover_.pick(front().leaders().size())); }
  int neighbour_of(int leader);
  const Point& other_point(int leader);

  void move_from(int leader, Proposal& proposal);
  void go_between(int leader, Proposal& proposal);
  void aim_at_anchor(std::size_t anchor, Proposal& proposal);
  Aim aim_near(int leader, Move move);
  Aim aim_into_gap(int leader, int other);
  Aim aim_anywhere();

  Sources sources_;
  Mover mover_;
};

}  // namespace swarmfit::pareto
