// A job as the engine sees it: every choice made, nothing about files.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "swarmfit/core/settings.hpp"
#include "swarmfit/math/motion.hpp"
#include "swarmfit/math/objective.hpp"
#include "swarmfit/math/pose_residuals.hpp"
#include "swarmfit/math/progress.hpp"

namespace swarmfit {

struct Problem {
  Form form{};
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> constants;  // may have more lines than the form uses, for the polish
  std::optional<pose::Polish> pose_polish;
  std::size_t rows = 1;  // expected in the whole job; never the size of a chunk
};

struct Plan {
  Problem problem;
  Device device;
  Precision precision = Precision::float64;
  int threads = 1;
  Seed seed = 0;
  int particles = 0;
  int iterations = 0;
  int restarts = 0;
  Topology topology = Topology::global;
  Boundary boundary = Boundary::clamp;
  Motion<double> motion{};
  double max_velocity = 0;
  StopRule<double> stop{};
  std::optional<std::int64_t> evaluations;
  std::optional<double> seconds;
  bool polish = false;
  bool count_cycles = false;
  const std::atomic<bool>* interrupt = nullptr;

  [[nodiscard]] bool interrupted() const {
    return interrupt != nullptr && interrupt->load(std::memory_order_relaxed);
  }

  // An interrupted batch drops its unfinished rows, whereas one problem keeps its best so far.
  [[nodiscard]] bool abandoned() const { return problem.rows > 1 && interrupted(); }

  // Roughly the arithmetic operations in one iteration of one swarm, for sizing pieces of work.
  [[nodiscard]] double iteration_work() const;
  // The same for one trial point of one row's polish on a back end.
  [[nodiscard]] double polish_work() const;
};

// The numbers of a plan in the precision that the swarm computes in.
template <class Real>
struct Rules {
  explicit Rules(const Plan& plan);

  Motion<Real> motion;
  StopRule<Real> stop;
  std::vector<Interval<Real>> intervals;  // rounded inward, so that no point leaves the bounds
  std::vector<Real> constants;
};

}  // namespace swarmfit
