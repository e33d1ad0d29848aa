// The best point so far, and how another search's result compares with it.
#pragma once

#include <cstdint>

#include "swarmfit/solve/landscape.hpp"

namespace swarmfit {

enum class Standing : std::uint8_t { worse, agrees, better };

class Standings {
 public:
  explicit Standings(const Landscape& landscape);

  [[nodiscard]] const Point& best() const { return best_; }
  // The rank to beat: infinite until there is a solution.
  [[nodiscard]] double rival() const {
    return best_.is_solution() ? best_.cost : infinity<double>();
  }

  // Costs near zero agree within a share of the usual size of a cost, which this estimates.
  void note_size(double rank);
  // Keeps the better point. One that is no solution agrees with nothing.
  Standing enter(Point point);
  // Whether a search that moved to `to` gained enough to catch up with the best in time.
  [[nodiscard]] bool is_worth_pursuing(const Point& to, const Point& from) const;

 private:
  [[nodiscard]] double tolerance(double cost) const;

  double infeasible_rank_;
  double size_ = 0;
  Point best_;
};

}  // namespace swarmfit
