// A global search along every axis through one point, and a try of their best places together. It
// suits sums of nearly separate terms, and it tries the neighbours of whole numbers and every name.
// Along an axis it takes parabolas where they promise a gain, and else halves the interval that
// most easily hides one (Brent-STEP: Baudiš and Pošík, 2015).
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "methods/thrifty/trial.hpp"

namespace swarmfit::inline methods {

class AxisSearch {
 public:
  AxisSearch() = default;
  // It ends after about `patience` points on each axis without a gain. One that `is_greedy` moves
  // on to each better point at once.
  AxisSearch(Box box, Point x, int patience, bool is_greedy);

  [[nodiscard]] std::vector<Point> ask();
  bool tell(std::span<const Trial> trials);
  [[nodiscard]] bool is_done(double /*lag*/) const { return is_done_; }

  void serialize(auto& archive) {
    archive(box_, patience_, is_greedy_, centre_, best_, lines_, asked_, turn_, last_gain_,
            wants_union_, misses_, is_done_);
  }

 private:
  // Places and their costs, in the order of the places.
  using Line = std::vector<std::pair<double, double>>;

  [[nodiscard]] std::optional<double> next_place(std::size_t d) const;
  void begin_pass();
  void end_pass();
  void judge_union(const Trial& trial);

  Box box_;
  int patience_ = 0;
  bool is_greedy_ = false;
  Trial centre_;
  Trial best_;
  std::vector<Line> lines_;
  std::vector<std::pair<std::size_t, double>> asked_;  // axes and places; none for a single point
  int turn_ = 0;
  int last_gain_ = 0;
  bool wants_union_ = false;
  int misses_ = 0;  // unions in a row that were no gain
  bool is_done_ = false;
};

}  // namespace swarmfit::inline methods
