#include "methods/pareto/shares.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace swarmfit::pareto {
namespace {

constexpr double kMemory = 0.7;
// The shares that follow the gains add up to 1, and these come on top.
constexpr double kLeastShare = 0.05;
// A front that stands still may be a local one, which only a long move can leave.
constexpr double kRedrawsWhenIdle = 0.8;
constexpr double kNudgesWhenIdle = 0.25;
constexpr double kSweepsWhenIdle = 0.3;
// Where hardly any random point is feasible, as under an equality, only descents get anywhere.
constexpr double kDescentsOnThinGround = 3;
// The ends come first, from many starts.
constexpr double kScattersAtFirst = 0.25;

// The first guesses at the calls of a black box for each dimension.
constexpr double kPriceOfADescent = 5;
constexpr double kPriceOfASweep = 30;

}  // namespace

Shares::Shares(std::size_t dimensions) {
  account(Move::scatter).chance = 1;
  account(Move::descend).spent_in_all = kPriceOfADescent * static_cast<double>(dimensions + 1);
  account(Move::sweep).spent_in_all = kPriceOfASweep * static_cast<double>(dimensions);
}

// By turns and not by lot, so that a rare move comes when it is due.
Move Shares::next() {
  for (Account& each : accounts_) each.credit += each.chance;
  Account& due = *std::ranges::max_element(accounts_, {}, &Account::credit);
  due.credit -= 1;
  due.turns += 1;
  return static_cast<Move>(&due - accounts_.data());
}

// The root keeps one lucky gain from deciding all.
void Shares::note(Move move, double gain, double price, bool is_feasible) {
  Account& own = account(move);
  own.gain += std::sqrt(gain);
  own.spent += price;
  own.spent_in_all += price;
  own.spent_in_vain += is_feasible ? 0 : price;
}

void Shares::end_round(const Outlook& outlook) {
  const bool is_first = std::exchange(is_first_round_, false);
  // The first points gain only because there were none.
  if (is_first) account(Move::scatter).gain = 0;
  double rates = 0;
  for (const Account& each : accounts_) rates += each.rate();
  for (Account& each : accounts_) each.chance = kLeastShare + (rates > 0 ? each.rate() / rates : 0);

  if (outlook.is_black_box) {
    account(Move::sweep).chance += kSweepsWhenIdle * outlook.idleness;
    const Account& redraws = account(Move::redraw);
    const double thinness = redraws.spent > 0 ? redraws.spent_in_vain / redraws.spent : 0;
    account(Move::descend).chance += kDescentsOnThinGround * std::pow(thinness, 8);
    if (is_first && outlook.has_continuous) account(Move::descend).credit = 1;
    for (Account& each : accounts_) each.chance *= each.turns / each.spent_in_all;
  } else {
    account(Move::redraw).chance += kRedrawsWhenIdle * outlook.idleness;
    account(Move::nudge).chance += kNudgesWhenIdle * outlook.idleness;
    if (is_first) account(Move::scatter).chance = kScattersAtFirst;
  }
  if (!outlook.is_black_box || !outlook.has_leaders) account(Move::sweep).chance = 0;
  if (!outlook.has_continuous) account(Move::descend).chance = 0;

  double chances = 0;
  for (const Account& each : accounts_) chances += each.chance;
  for (Account& each : accounts_) {
    each.chance /= chances;
    for (double* faded : {&each.gain, &each.spent, &each.spent_in_vain}) *faded *= kMemory;
  }
}

}  // namespace swarmfit::pareto
