#include "apps/minimize/black_box/repeats.hpp"

#include <algorithm>
#include <utility>

namespace swarmfit::black_box {
namespace {

// The last guess gets the rest of a budget from here on.
constexpr double kLastGuessAt = 0.94;
// An earlier one gets a call for so many before it, and then the calls grow by half.
constexpr std::int64_t kCallsForARepeat = 50;

void move_mean(std::vector<double>& means, const std::vector<double>& values, double count) {
  means.resize(std::max(means.size(), values.size()));
  for (std::size_t k = 0; k < values.size(); ++k) means[k] += (values[k] - means[k]) / count;
}

}  // namespace

bool Repeats::wants_guess(std::int64_t calls, double share) const {
  // A resumed run may have a larger budget.
  if (is_last_) return share < kLastGuessAt || owed_ == 0;
  return owed_ == 0 && (calls >= next_due_ || share >= kLastGuessAt);
}

void Repeats::begin(Point guess, std::int64_t calls, double share) {
  is_last_ = share >= kLastGuessAt;
  owed_ = is_last_ ? calls + 1 : 2 + calls / kCallsForARepeat;
  next_due_ = calls + owed_ + calls / 2;
  guesses_.emplace_back().mean.trial.x = std::move(guess);
}

std::optional<std::pair<Point, std::size_t>> Repeats::ask() {
  if (owed_ == 0) return std::nullopt;
  --owed_;
  return std::pair(guesses_.back().mean.trial.x, guesses_.size() - 1);
}

// Welford's update.
void Repeats::tell(std::size_t guess, const Finding& call) {
  if (call.trial.has_failed()) return;
  auto& [mean, count, squares] = guesses_[guess];
  if (++count == 1) mean = call;
  const double miss = call.trial.cost - mean.trial.cost;
  mean.trial.cost += miss / count;
  squares += miss * (call.trial.cost - mean.trial.cost);
  mean.record.cost += (call.record.cost - mean.record.cost) / count;
  move_mean(mean.trial.constraints, call.trial.constraints, count);
  move_mean(mean.record.outputs, call.record.outputs, count);
}

const Finding* Repeats::best(Scoring& scoring) {
  constexpr double kClearly = 2.5;  // standard errors
  double squares = 0;
  double freedom = 0;
  for (const Guess& guess : guesses_) {
    squares += guess.squares;
    freedom += std::max(guess.count - 1, 0.0);
  }
  const Guess* chosen = nullptr;
  for (Guess& guess : guesses_) {
    if (guess.count == 0) continue;
    Trial& trial = guess.mean.trial;
    scoring.weigh(trial);
    Solution favoured = trial;
    if (chosen != nullptr && freedom > 0) {
      favoured.cost -=
          kClearly * std::sqrt(squares / freedom * (1 / guess.count + 1 / chosen->count));
    }
    if (chosen == nullptr || !chosen->mean.trial.beats(favoured)) chosen = &guess;
  }
  return chosen == nullptr ? nullptr : &chosen->mean;
}

}  // namespace swarmfit::black_box
