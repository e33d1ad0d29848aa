// The result of a noisy black box. Its luckiest call says little, so now and then the searches'
// best guess is called several times, and the result is the mean of those calls.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "apps/minimize/black_box/history.hpp"

namespace swarmfit::black_box {

// A point as the searches see it, and as its user does.
struct Finding {
  Trial trial;
  Record record;

  void serialize(auto& archive) { archive(trial, record); }
};

class Repeats {
 public:
  // Whether a new guess is due, after so many calls. `share` of the budget is spent.
  [[nodiscard]] bool wants_guess(std::int64_t calls, double share) const;
  void begin(Point guess, std::int64_t calls, double share);
  // The point to call again, if any, and the number that `tell` takes.
  std::optional<std::pair<Point, std::size_t>> ask();
  void tell(std::size_t guess, const Finding& call);
  // The calls of an earlier run at one point.
  void add(std::span<const Finding> calls);

  // The latest guess, unless an earlier one is clearly better. Its numbers are means.
  [[nodiscard]] std::optional<Finding> best(Scoring& scoring) const;

  void serialize(auto& archive) { archive(guesses_, next_due_, owed_, is_last_); }

 private:
  struct Guess {
    Finding mean;
    double count = 0;
    double squares = 0;  // of the costs, about their mean
    std::vector<double> constraint_squares;

    void serialize(auto& archive) { archive(mean, count, squares, constraint_squares); }
  };

  std::vector<Guess> guesses_;
  std::int64_t next_due_ = 20;
  std::int64_t owed_ = 0;
  bool is_last_ = false;
};

}  // namespace swarmfit::black_box
