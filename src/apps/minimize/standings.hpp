// The best point so far, and how another search's result compares with it.
#pragma once

#include <cstdint>

#include "apps/minimize/landscape.hpp"

namespace swarmfit::minimization {

enum class Standing : std::uint8_t { worse, agrees, better };

// All that a search needs to know of the others.
struct Yardstick {
  double rival = infinity<double>();  // the rank to beat: infinite until there is a solution
  double size = 0;                    // the usual size of a cost, up to 1

  // Costs near zero agree within a share of that size.
  [[nodiscard]] double tolerance(double cost) const;
  // Whether a search that moved to `to` gained enough to catch up with the best in time.
  [[nodiscard]] bool is_worth_pursuing(const Point& to, const Point& from) const;

  bool operator==(const Yardstick&) const = default;
  void serialize(auto& archive) { archive(rival, size); }
};

class Standings {
 public:
  explicit Standings(const Landscape& landscape);

  [[nodiscard]] const Point& best() const { return best_; }
  [[nodiscard]] Yardstick yardstick() const {
    return {best_.is_solution() ? best_.cost : infinity<double>(), size_};
  }

  void note_size(double rank);
  // Keeps the better point. One that is no solution agrees with nothing.
  Standing enter(Point point);

  void serialize(auto& archive) { archive(size_, best_); }

 private:
  double infeasible_rank_;
  double size_ = 0;
  Point best_;
};

}  // namespace swarmfit::minimization
