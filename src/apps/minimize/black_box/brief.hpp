// What the searches of a black box are given. It follows from the job, and is never saved.
#pragma once

#include <vector>

#include "apps/minimize/frame.hpp"
#include "methods/thrifty/trial.hpp"
#include "problem/plan.hpp"

namespace swarmfit::black_box {

using minimization::Frame;

class Brief {
 public:
  // `kinds` has one for each of the plan's axes. `wishes` are the settings as the user gave them.
  Brief(Plan resolved, const Settings& wishes, std::vector<Dimension::Kind> kinds);
  Brief(const Brief&) = delete;
  Brief& operator=(const Brief&) = delete;
  ~Brief() = default;

  // A method moves in a frame's box, which has no fixed axes.
  [[nodiscard]] const Frame& frame(bool by_magnitude) const {
    return by_magnitude ? magnitude_frame_ : even_frame_;
  }
  [[nodiscard]] Box box(bool by_magnitude) const;
  [[nodiscard]] int dimensions() const { return static_cast<int>(even_frame_.box().size()); }
  [[nodiscard]] bool is_plain() const { return swarm.strategy == Strategy::plain; }
  [[nodiscard]] bool has_budget() const { return plan.evaluations || plan.seconds; }
  // Whether the searches of this turn give each order of magnitude the same room.
  [[nodiscard]] bool goes_by_magnitude(int turn) const;
  // The user's guess, with the middle of the box where it has none.
  [[nodiscard]] Point start() const;
  [[nodiscard]] Point snapped(Point x) const;

  Plan plan;
  SwarmSettings swarm;  // only what the user has set
  Box axes;             // with the fixed ones
  bool never_stalls;
  bool has_start;
  bool has_continuous;
  bool has_discrete;
  double patterns = 1;  // the distinct points, which are infinitely many with a continuous axis
  int batch = 1;
  bool is_noisy = false;
  bool has_constraints = false;
  // For the ablations in benchmarks/: kinds of search, "surrogate" and "magnitudes".
  std::vector<std::string> without;

 private:
  std::vector<Axis> stretchable_;
  Frame even_frame_;
  Frame magnitude_frame_;
  bool has_wide_axis_;
  bool prefers_magnitudes_;
};

}  // namespace swarmfit::black_box
