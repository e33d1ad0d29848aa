// A job as the engine sees it: every choice made, nothing about files.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "portable/methods/motion.hpp"
#include "portable/methods/progress.hpp"
#include "portable/models/fit_polish.hpp"
#include "portable/models/objective.hpp"
#include "portable/models/pose_residuals.hpp"
#include "problem/black_box.hpp"
#include "problem/settings.hpp"

namespace swarmfit::formula {
struct Program;
}

namespace swarmfit::inline problem {

// A formula's program, and roughly the arithmetic operations in one run of it.
struct Compiled {
  std::shared_ptr<const formula::Program> program;
  double work = 0;
};

// See portable/models/fit_polish.hpp. For each data point, `lines` gives J's columns, r and the
// cost.
struct FitPolish {
  Compiled lines;
  std::vector<fit::Bounds> bounds;
  int searched = 0;

  [[nodiscard]] int parameters() const { return static_cast<int>(bounds.size()); }
};

struct Problem {
  Form form{};
  std::vector<double> lower;
  std::vector<double> upper;
  std::vector<double> constants;    // may have more lines than the form uses, for the polish
  Compiled formula;                 // the objective, if its kind is `formula`
  BatchFunction black_box;          // the same for `outside`, which has one row
  KernelFunction black_box_on_gpu;  // may be empty
  std::optional<pose::Polish> pose_polish;
  std::optional<FitPolish> fit_polish;
  std::size_t rows = 1;         // expected in the whole job; never the size of a chunk
  bool is_one_problem = false;  // its rows are all searches of the same

  // On the back end, where it gives a record of this size for each row.
  [[nodiscard]] bool has_polish() const { return pose_polish || fit_polish; }
  [[nodiscard]] std::size_t record_size() const;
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
  [[nodiscard]] bool abandoned() const {
    return problem.rows > 1 && !problem.is_one_problem && interrupted();
  }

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

}  // namespace swarmfit::inline problem
