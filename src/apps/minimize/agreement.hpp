// How many searches must agree before a run ends, for a formula and for a black box alike.
#pragma once

namespace swarmfit::minimization {

// A run is certain once so many searches agree, and they are this share of all. A user who has set
// a budget wants more evidence.
inline constexpr int kAgreementNeeded = 10;
inline constexpr int kAgreementNeededUnderABudget = 40;
inline constexpr double kShareNeeded = 0.75;
// Fewer will do for a best cost that has lasted for this share of the patience.
inline constexpr int kAgreementForALastingBest = 3;
inline constexpr double kLasting = 1.0 / 3;

}  // namespace swarmfit::minimization
