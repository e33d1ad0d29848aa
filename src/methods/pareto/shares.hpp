// The kinds of proposal for a front, and whose turn it is. Each kind gets a share of the effort by
// what it has lately gained for its price.
#pragma once

#include <array>
#include <cereal/types/array.hpp>
#include <cstdint>

namespace swarmfit::pareto {

enum class Move : std::uint8_t {
  descend,     // stays at a leader, and leaves the rest to a descent
  sweep,       // the same, with a search along each axis of a black box
  between,     // goes along the line to a neighbour
  difference,  // adds the way between two other points
  mix,         // the same, in a few coordinates
  nudge,       // this and the rest are in moves.hpp
  redraw,
  borrow,
  scatter
};
inline constexpr std::size_t kMoves = 9;

class Shares {
 public:
  // How the search stands.
  struct Outlook {
    bool is_black_box;
    bool has_continuous;
    bool has_leaders;
    double idleness;  // from 0 while the front grows to 1 once it has stood still for a while
  };

  // Until the first round ends, every move is a scatter.
  explicit Shares(std::size_t dimensions = 0);

  Move next();
  // `price` may be in any unit that stays the same.
  void note(Move move, double gain, double price, bool is_feasible);
  void end_round(const Outlook& outlook);

  void serialize(auto& archive) { archive(accounts_, is_first_round_); }

 private:
  struct Account {
    [[nodiscard]] double rate() const { return spent > 0 ? gain / spent : 0; }

    // These three fade from round to round.
    double gain = 0;
    double spent = 0;
    double spent_in_vain = 0;  // on points that were not feasible
    double spent_in_all = 1;
    double turns = 1;
    double chance = 0;  // its share of the turns
    double credit = 0;  // the turns that it is owed

    void serialize(auto& archive) {
      archive(gain, spent, spent_in_vain, spent_in_all, turns, chance, credit);
    }
  };

  Account& account(Move move) { return accounts_.at(static_cast<std::size_t>(move)); }

  std::array<Account, kMoves> accounts_{};
  bool is_first_round_ = true;
};

}  // namespace swarmfit::pareto
