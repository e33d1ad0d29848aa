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
  auto& [mean, count, squares, constraint_squares] = guesses_[guess];
  if (++count == 1) mean = call;
  const double miss = call.trial.cost - mean.trial.cost;
  mean.trial.cost += miss / count;
  squares += miss * (call.trial.cost - mean.trial.cost);
  mean.record.cost += (call.record.cost - mean.record.cost) / count;
  constraint_squares.resize(call.trial.constraints.size());
  for (std::size_t j = 0; j < constraint_squares.size(); ++j) {
    constraint_squares[j] +=
        square(call.trial.constraints[j] - mean.trial.constraints[j]) * (1 - 1 / count);
  }
  move_mean(mean.trial.constraints, call.trial.constraints, count);
  move_mean(mean.record.outputs, call.record.outputs, count);
}

void Repeats::add(std::span<const Finding> calls) {
  guesses_.emplace_back();
  for (const Finding& call : calls) tell(guesses_.size() - 1, call);
}

std::optional<Finding> Repeats::best(Scoring& scoring) const {
  constexpr double kClearly = 2.5;  // standard errors
  double squares = 0;
  double freedom = 0;
  for (const Guess& guess : guesses_) {
    squares += guess.squares;
    freedom += std::max(guess.count - 1, 0.0);
  }
  std::optional<Finding> chosen;
  double chosen_count = 0;
  for (const auto& [mean, count, own_squares, constraint_squares] : guesses_) {
    if (count == 0) continue;
    Finding found = mean;
    // A constraint holds unless it is clearly missed.
    for (std::size_t j = 0; count > 1 && j < constraint_squares.size(); ++j) {
      found.trial.constraints[j] -=
          kClearly * std::sqrt(constraint_squares[j] / (count - 1) / count);
    }
    scoring.weigh(found.trial);
    Solution judged = found.trial;
    if (chosen && freedom > 0) {
      // One with far fewer calls has to be clearly better itself.
      const double margin =
          kClearly * std::sqrt(squares / freedom * (1 / count + 1 / chosen_count));
      judged.cost += 2 * count < chosen_count ? margin : -margin;
    }
    if (chosen && chosen->trial.beats(judged)) continue;
    chosen = std::move(found);
    chosen_count = count;
  }
  return chosen;
}

}  // namespace swarmfit::black_box
