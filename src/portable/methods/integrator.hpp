// Takes differential equations through the rows of a table, in one flat loop: at a stop it doses
// and observes, and otherwise it tries a step. The arithmetic is in programs (see ode/), which a
// *machine* runs on a *frame* of numbers. Each lane of a machine has the same values, and their
// slopes in another parameter. So the lanes share their steps, and the slopes are exact.
//
//   machine.frame()                        the sizes
//   machine.get(slot), set(slot, value)    the frame
//   machine.column(k)                      what the programs read as column k
//   machine.template run<part>()           computes that part's results from the frame
//   machine.result(slot), commit<part>()   reads one; copies them into the frame
//   machine.observe(row)                   writes the states, as those of that row
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::ode {

// A time this far away stands for a steady state.
inline constexpr double kForever = 1e300;

enum Part : unsigned char {
  kStart,    // the initial values
  kReset,    // of states, after equilibrating
  kPrepare,  // what stays constant until the next stop, and the switches in time before it
  kDose,     // adds what one row gives at this time
  kExplicitStep,
  kStiffStep,
  kParts
};

// Where things lie in a frame. From the constants to the states, each is followed by its slope.
struct Frame {
  int coordinates;
  int constants;
  int inflows;
  int states;
  int columns;     // the first is the time
  int experiment;  // the column that tells them apart, or 0
  bool has_resets;

  [[nodiscard]] SWARMFIT_MATH constexpr int constant(int k) const { return 2 * (coordinates + k); }
  [[nodiscard]] SWARMFIT_MATH constexpr int inflow(int k) const { return constant(constants + k); }
  [[nodiscard]] SWARMFIT_MATH constexpr int stop() const { return inflow(inflows); }
  [[nodiscard]] SWARMFIT_MATH constexpr int time() const { return stop() + 2; }
  [[nodiscard]] SWARMFIT_MATH constexpr int state(int i) const { return time() + 2 + 2 * i; }
  // The largest size that a state has had.
  [[nodiscard]] SWARMFIT_MATH constexpr int peak(int i) const { return state(states) + i; }

  // Results of a step: its squared error and change in units of the tolerance, and about the
  // fastest rate in the system. A dose says whether it has more to give.
  [[nodiscard]] SWARMFIT_MATH constexpr int error() const { return peak(states); }
  [[nodiscard]] SWARMFIT_MATH constexpr int change() const { return error() + 1; }
  [[nodiscard]] SWARMFIT_MATH constexpr int stiffness() const { return error() + 2; }
  [[nodiscard]] SWARMFIT_MATH constexpr int is_open() const { return error(); }

  // Inputs: the step's length, whether it ends at the stop, and until when doses have been given.
  [[nodiscard]] SWARMFIT_MATH constexpr int step() const { return error() + 3; }
  [[nodiscard]] SWARMFIT_MATH constexpr int is_last() const { return step() + 1; }
  [[nodiscard]] SWARMFIT_MATH constexpr int dosed() const { return step() + 2; }
  [[nodiscard]] SWARMFIT_MATH constexpr int tolerance() const { return step() + 3; }
  [[nodiscard]] SWARMFIT_MATH constexpr int size() const { return step() + 4; }

  // The slots that a part replaces.
  [[nodiscard]] SWARMFIT_MATH constexpr int first(Part part) const {
    if (part == kPrepare) return constant(0);
    return part == kDose ? inflow(0) : time();
  }
  [[nodiscard]] SWARMFIT_MATH constexpr int end(Part part) const {
    if (part == kPrepare) return time();
    return part == kDose || part == kReset ? peak(0) : error();
  }
};

// The columns are lines, `stride` apart, with no gaps.
struct Schedule {
  const double* columns;
  int stride;
  int rows;
  const double* order;  // the rows by experiment and by time; null if they are in order
  double start;         // the time of the initial values
};

// A search takes its early steps with rough solutions, which are many times as fast.
enum class Grade : unsigned char { rough, fine, exact };

struct Accuracy {
  double tolerance;
  int steps;  // the most for an experiment, besides those that end at a stop

  [[nodiscard]] SWARMFIT_MATH Accuracy of(Grade grade) const {
    const double loose = grade == Grade::rough ? 1e-4 : 1e-6;
    if (grade == Grade::exact || tolerance >= loose) return *this;
    return {loose, steps / (grade == Grade::rough ? 6 : 2) + 1};
  }
};

// The threads of a warp that branch apart in a loop would otherwise stay apart until it ends.
template <class Branches>
SWARMFIT_MATH void then_rejoin(const Branches& branches) {
#ifdef __CUDA_ARCH__
  const unsigned lanes = __activemask();
  branches();
  __syncwarp(lanes);
#else
  branches();
#endif
}

template <class Machine>
class Trajectory {
 public:
  // For the experiment whose first row is at this place in the order.
  SWARMFIT_MATH Trajectory(Machine& machine, const Schedule& schedule, int first)
      : machine_(machine), schedule_(schedule), next_(first), end_(first + 1) {
    const int column = frame().experiment;
    while (end_ < schedule.rows && (column == 0 || cell(column, end_) == cell(column, first)))
      ++end_;
    for (first_timed_ = first; first_timed_ < end_ && time_of(first_timed_) <= -kForever;)
      ++first_timed_;
    dosing_ = first_timed_;
    for (int k = first_timed_; k < end_ && time_of(k) < kForever; ++k) {
      span_ = greater(span_, time_of(k) - schedule.start);
    }
  }

  [[nodiscard]] SWARMFIT_MATH int end() const { return end_; }

  // Returns false if the solution blows up, or takes too many steps.
  SWARMFIT_MATH bool run(Accuracy accuracy) {
    machine_.set(frame().tolerance(), accuracy.tolerance);
    load(first_timed_ > next_ ? first_timed_ - 1 : next_);
    rewind();
    apply<kStart>();
    for (bool is_at_stop = true;;) {
      then_rejoin([&] {
        if (is_at_stop) arrive();
      });
      if (next_ == end_) return true;
      then_rejoin([&] { is_at_stop = try_step(); });
      const bool is_stuck =
          !(step_ > kShortestStep * magnitude(now())) || failures_ > kMostFailures;
      if (!is_at_stop && (is_stuck || --accuracy.steps < 0)) return false;
    }
  }

 private:
  static constexpr double kFirstStep = 1e-3;  // of the way to the first stop
  static constexpr double kShortestStep = 1e-18;
  static constexpr int kMostFailures = 60;  // in a row
  // The explicit pair is stable up to about 3, but it loses its accuracy before that.
  static constexpr double kMostExplicitStiffness = 1.5;
  // A state is steady once it would change by less than so many tolerances in as long again, for
  // so many steps in a row. The later of those steps are long, and settle the slopes too.
  static constexpr double kSteadyChange = 10;
  static constexpr int kSteadySteps = 3;

  [[nodiscard]] SWARMFIT_MATH Frame frame() const { return machine_.frame(); }
  [[nodiscard]] SWARMFIT_MATH double now() const { return machine_.get(frame().time()); }
  [[nodiscard]] SWARMFIT_MATH int row_at(int k) const {
    return schedule_.order == nullptr ? k : static_cast<int>(schedule_.order[k]);
  }
  [[nodiscard]] SWARMFIT_MATH double cell(int column, int k) const {
    return schedule_.columns[column * schedule_.stride + row_at(k)];
  }
  [[nodiscard]] SWARMFIT_MATH double time_of(int k) const {
    return clamp(cell(0, k), -kForever, kForever);
  }

  SWARMFIT_MATH void load(int k) {
    SWARMFIT_UNROLL
    for (int column = 0; column < frame().columns; ++column)
      machine_.column(column) = cell(column, k);
  }

  template <Part kPart>
  SWARMFIT_MATH void apply() {
    machine_.template run<kPart>();
    machine_.template commit<kPart>();
  }

  SWARMFIT_MATH void set_time(int slot, double time) {
    machine_.set(slot, time);
    machine_.set(slot + 1, 0);
  }

  // Without a row there, it is never.
  [[nodiscard]] SWARMFIT_MATH double due_time(int k) const {
    return k < end_ ? cell(0, k) : infinity<double>();
  }

  SWARMFIT_MATH void rewind() {
    due_time_ = due_time(next_);
    set_time(frame().time(), schedule_.start);
    machine_.set(frame().dosed(), -kForever);
    step_ = 0;
    calm_steps_ = 0;
  }

  // Does all that is due now, and finds the next stop.
  SWARMFIT_MATH void arrive() {
    if (calm_steps_ == kSteadySteps) {
      SWARMFIT_NO_UNROLL
      for (const double forever = time_of(next_); next_ < end_ && time_of(next_) == forever;) {
        machine_.observe(row_at(next_++));
      }
      if (next_ == end_) return;
      rewind();
      load(next_);
      if (frame().has_resets) apply<kReset>();
    }
    const bool equilibrates = next_ < first_timed_;
    int due = next_;
    SWARMFIT_NO_UNROLL
    while (!equilibrates && due_time_ <= now()) due_time_ = due_time(++due);
    // Columns hold their values, and those of the first row hold before it too.
    const int latest = due > first_timed_ ? due - 1 : due;
    load(equilibrates ? first_timed_ - 1 : latest);
    set_time(frame().stop(), equilibrates ? kForever : lesser(due_time_, kForever));
    apply<kPrepare>();
    for (int k = dosing_; frame().inflows > 0 && k < due; ++k) {
      load(k);
      apply<kDose>();
      if (k == dosing_ && machine_.result(frame().is_open()) == 0) ++dosing_;
    }
    machine_.set(frame().dosed(), now());
    SWARMFIT_NO_UNROLL
    for (; next_ < due; ++next_) machine_.observe(row_at(next_));
  }

  // Returns whether it has reached a stop or a steady state.
  SWARMFIT_MATH bool try_step() {
    constexpr double kStretch = 1.05;  // spares a tiny last step
    const double stop = machine_.get(frame().stop());
    const double way = stop - now();
    if (step_ == 0) step_ = kFirstStep * lesser(way, span_);
    const bool is_last = kStretch * step_ >= way;
    const double step = is_last ? way : step_;
    machine_.set(frame().step(), step);
    machine_.set(frame().is_last(), is_last ? 1 : 0);
    const bool is_stiff = step * stiffness_ > kMostExplicitStiffness;
    if (is_stiff) {
      machine_.template run<kStiffStep>();
    } else {
      machine_.template run<kExplicitStep>();
    }
    const double error = machine_.result(frame().error());
    const double stiffness = machine_.result(frame().stiffness());
    stiffness_ = stiffness < kForever ? stiffness : 0;
    const double wanted = step * growth(error, is_stiff);
    if (!(error <= 1)) {
      ++failures_;
      step_ = wanted;
      return false;
    }
    machine_.template commit<kExplicitStep>();
    failures_ = 0;
    step_ = is_last ? greater(wanted, step_) : wanted;
    if (stop < kForever) return is_last;
    const double elapsed = now() - schedule_.start;
    const bool is_calm = elapsed >= span_ && machine_.result(frame().change()) * square(elapsed) <=
                                                 square(kSteadyChange * step);
    calm_steps_ = is_calm ? calm_steps_ + 1 : 0;
    return calm_steps_ == kSteadySteps;
  }

  // The errors of the two methods grow with the fifth and the fourth power of the step.
  [[nodiscard]] SWARMFIT_MATH double growth(double squared_error, bool is_stiff) const {
    constexpr float kSafety = 0.9F;
    constexpr double kLeast = 0.2;
    if (!(squared_error < 1e30)) return kLeast;
    const auto error = static_cast<float>(greater(squared_error, 1e-30));
    const double ideal = kSafety * exponential(logarithm(error) * (is_stiff ? -0.125F : -0.1F));
    return clamp(ideal, kLeast, failures_ > 0 ? 1.0 : 6.0);
  }

  Machine& machine_;
  const Schedule& schedule_;
  // Places in the order: the next row to observe, the end, the first after those that equilibrate,
  // and the first whose dose may have more to give.
  int next_;
  int end_;
  int first_timed_ = 0;
  int dosing_ = 0;
  double span_ = 1;      // of the rows' times, or 1 if that is more
  double due_time_ = 0;  // of the next row
  double step_ = 0;
  double stiffness_ = 0;
  int failures_ = 0;
  int calm_steps_ = 0;
};

// The machine has the coordinates and their slopes. Returns false if an experiment fails.
template <class Machine>
SWARMFIT_MATH bool integrate(Machine& machine, const Schedule& schedule, Accuracy accuracy) {
  for (int first = 0; first < schedule.rows;) {
    Trajectory<Machine> trajectory(machine, schedule, first);
    if (!trajectory.run(accuracy)) return false;
    first = trajectory.end();
  }
  return true;
}

}  // namespace swarmfit::ode
