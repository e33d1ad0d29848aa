// A job as a back end sees it: every choice is made, and nothing refers to a file.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "portable/methods/motion.hpp"
#include "portable/methods/progress.hpp"
#include "portable/models/objective.hpp"
#include "portable/numeric/range.hpp"
#include "problem/functor.hpp"
#include "problem/row_polish.hpp"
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

struct Integration;

// What the swarms minimize. A job has rows, each with data of its own and a swarm of its own.
struct Problem {
  Form form{};
  std::vector<Axis> axes;
  std::vector<double> constants;    // may have more lines than the form uses, for the polish
  Compiled formula;                 // the objective, if its kind is `formula`
  KernelFunction black_box_on_gpu;  // may be empty
  // If the caller's function or the integrator computes part of a row from the point, this gives
  // the row for the formula to read. Only the reference calls it, and only in float64.
  std::function<std::vector<double>(const double* point, const double* row)> complete_row;
  // For a minimum whose formula reads states, this is what `complete_row` does, for a GPU.
  std::shared_ptr<const Integration> integration;
  std::shared_ptr<const RowPolish> polish;  // may be empty
  std::size_t rows = 1;                     // expected in the whole job; never the size of a chunk
  std::size_t head_size = 0;    // the first numbers of a row, where searches of one problem differ
  bool is_one_problem = false;  // its rows are all searches of the same problem

  [[nodiscard]] bool is_black_box() const { return form.kind == ObjectiveKind::black_box; }
  // Whether the back end polishes each row, into a record of `record_size()` numbers.
  [[nodiscard]] bool has_polish() const { return polish != nullptr; }
  [[nodiscard]] std::size_t record_size() const { return polish ? polish->record_size() : 0; }
};

// The threads that each solve chunks of a job on a back end of their own: see runtime/pipeline.hpp.
struct Workers {
  int count = 0;
  int threads = 1;       // of each
  std::size_t rows = 0;  // in a batch; 0 leaves that to the back end
};

struct Plan {
  Problem problem;
  Device device;
  std::string device_warning;  // why a GPU was passed over
  Precision precision = Precision::float64;
  int threads = 1;
  Workers workers;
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

  [[nodiscard]] Plan for_a_worker() const {
    Plan plan = *this;
    plan.threads = workers.threads;
    return plan;
  }

  // Roughly the arithmetic operations in one iteration of one swarm, for sizing pieces of work.
  [[nodiscard]] double iteration_work() const;
  // The same for one trial point of one row's polish on a back end.
  [[nodiscard]] double polish_work() const {
    return problem.polish ? problem.polish->work(problem) : 0;
  }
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
