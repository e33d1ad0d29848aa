#include "ode/solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/simd/denormals.hpp"
#include "base/cache_line.hpp"

namespace swarmfit::ode {

// Each slot has a number for each lane.
class Solver::Machine {
 public:
  Machine(const Solver& solver, const Task& task, const backends::simd::Kernels* kernels)
      : solver_(solver),
        programs_(solver.programs_),
        task_(task),
        kernels_(kernels),
        lanes_(kernels == nullptr ? 1 : kernels->float64(ObjectiveKind::formula).lanes),
        memory_(2 * static_cast<std::size_t>(frame().size())),
        slots_(reinterpret_cast<double*>(memory_.data())),
        results_(slots_ + frame().size() * lanes_),
        row_(programs_.constants + frame().columns) {
    std::copy_n(task.constants, programs_.constants, row_.begin());
    for (int i = 0; i < frame().coordinates; ++i) set(i, task.x[i]);
  }

  // Returns the next direction after those.
  std::size_t take_directions(std::size_t first) {
    first_ = first;
    count_ = std::min<std::size_t>(lanes_, programs_.directions.size() - first);
    for (int i = 0; i < frame().coordinates; ++i) set(frame().coordinates + i, 0);
    for (std::size_t lane = 0; lane < count_; ++lane) {
      slots_[(frame().coordinates + programs_.directions[first + lane]) * lanes_ + lane] = 1;
    }
    return first + count_;
  }

  [[nodiscard]] const Frame& frame() const { return programs_.frame; }
  [[nodiscard]] double get(int slot) const { return slots_[slot * lanes_]; }
  void set(int slot, double value) { std::fill_n(slots_ + slot * lanes_, lanes_, value); }
  double& column(int k) { return row_[programs_.constants + k]; }
  [[nodiscard]] double result(int slot) const { return results_[slot * lanes_]; }

  template <Part kPart>
  void run() {
    std::fill(results_ + frame().first(kPart) * lanes_, results_ + frame().step() * lanes_, 0);
    if (kernels_ == nullptr) {
      formula::interpret<double>(programs_.parts[kPart], {slots_, nullptr, row_.data()}, results_);
    } else {
      kernels_->formula_costs(solver_.assembled_[kPart].code(),
                              {slots_, lanes_, nullptr, row_.data()}, results_);
    }
  }

  template <Part kPart>
  void commit() {
    const std::ptrdiff_t first = frame().first(kPart) * lanes_;
    std::copy(results_ + first, results_ + frame().end(kPart) * lanes_, slots_ + first);
  }

  void observe(int row) const {
    const std::size_t states = frame().states;
    const std::size_t stride = task_.schedule.stride;
    for (int i = 0; i < frame().states; ++i) {
      task_.lines[i * stride + row] = get(frame().state(i));
      const double* const slopes = slots_ + (frame().state(i) + 1) * lanes_;
      for (std::size_t lane = 0; lane < count_; ++lane) {
        task_.lines[((1 + first_ + lane) * states + i) * stride + row] =
            std::isfinite(slopes[lane]) ? slopes[lane] : 0;
      }
    }
  }

 private:
  const Solver& solver_;
  const Programs& programs_;
  const Task& task_;
  const backends::simd::Kernels* kernels_;
  std::ptrdiff_t lanes_;
  std::vector<CacheLine> memory_;  // no pack is wider than one
  double* slots_;
  double* results_;
  std::vector<double> row_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
};

Solver::Solver(Programs programs) : programs_(std::move(programs)) {
  for (const formula::Program& part : programs_.parts)
    assembled_.emplace_back(bytecodes_.emplace_back(part), *best_);
}

double Solver::work() const {
  constexpr double kUsualSteps = 200;
  const double directions = std::max<double>(static_cast<double>(programs_.directions.size()), 8);
  return kUsualSteps * directions * programs_.parts[kStiffStep].work();
}

bool Solver::solve(const Task& task, const backends::simd::Kernels* kernels) const {
  // States decay into numbers that are too small to be fast.
  const backends::simd::WithoutDenormals flush;
  Machine machine(*this, task, kernels == nullptr ? nullptr : best_);
  for (std::size_t next = machine.take_directions(0);; next = machine.take_directions(next)) {
    if (!integrate(machine, task.schedule, task.accuracy)) {
      std::fill_n(task.lines, programs_.frame.states * task.schedule.stride, not_a_number());
      return false;
    }
    if (next == programs_.directions.size()) return true;
  }
}

}  // namespace swarmfit::ode
