// Differential equations on a GPU. A thread keeps the integrator's whole frame in registers.
//
// `System` has a constant `frame()`, `kConstants`, `kDirections`, `direction(k)`, and
// `run<part>(frame, row, results)`, which writes all of that part's results.
#pragma once

#include "portable/methods/integrator.hpp"
#include "portable/models/objective.hpp"
#include "portable/numeric/operations.hpp"

// How many solutions this module has made, and how many of them have failed.
extern "C" {
__device__ unsigned long long ode_tally[2];
}

namespace swarmfit::gpu {

template <class System>
class ThreadMachine {
 public:
  // It writes the lines of the slopes in its `direction`, if there is such a one.
  template <class X>
  __device__ __forceinline__ ThreadMachine(const X& x, const double* constants, int direction,
                                           double* lines, int stride)
      : direction_(direction), lines_(lines), stride_(stride) {
    const int own = direction < System::kDirections ? System::direction(direction) : -1;
#pragma unroll
    for (int i = 0; i < frame().size(); ++i) slots_[i] = 0;
#pragma unroll
    for (int i = 0; i < frame().coordinates; ++i) {
      slots_[i] = x[i];
      slots_[frame().coordinates + i] = i == own ? 1 : 0;
    }
#pragma unroll
    for (int k = 0; k < System::kConstants; ++k) row_[k] = constants[k];
  }

  __device__ __forceinline__ static constexpr ode::Frame frame() { return System::frame(); }
  __device__ __forceinline__ double get(int slot) const { return slots_[slot]; }
  __device__ __forceinline__ void set(int slot, double value) { slots_[slot] = value; }
  __device__ __forceinline__ double& column(int k) { return row_[System::kConstants + k]; }
  __device__ __forceinline__ double result(int slot) const { return results_[slot]; }

  template <ode::Part kPart>
  __device__ __forceinline__ void run() {
#pragma unroll
    for (int i = frame().first(kPart); i < frame().step(); ++i) results_[i] = 0;
    System::template run<kPart>(slots_.items, row_.items, results_.items);
  }

  template <ode::Part kPart>
  __device__ __forceinline__ void commit() {
#pragma unroll
    for (int i = frame().first(kPart); i < frame().end(kPart); ++i) slots_[i] = results_[i];
  }

  __device__ __forceinline__ void observe(int row) const {
#pragma unroll
    for (int i = 0; i < frame().states; ++i) {
      if (direction_ == 0) lines_[i * stride_ + row] = slots_[frame().state(i)];
      if (direction_ >= System::kDirections) continue;
      const double slope = slots_[frame().state(i) + 1];
      lines_[((1 + direction_) * frame().states + i) * stride_ + row] =
          is_finite(slope) ? slope : 0;
    }
  }

 private:
  Array<double, System::frame().size()> slots_;
  Array<double, System::frame().size()> results_;
  Array<double, System::kConstants + System::frame().columns> row_;
  int direction_;
  double* lines_;
  int stride_;
};

// The lanes that arrive together count with one atomic operation.
__device__ __forceinline__ void count_solution(bool is_solved) {
  const unsigned lanes = __activemask();
  const unsigned failed = __ballot_sync(lanes, !is_solved);
  if (threadIdx.x % 32 != __ffs(lanes) - 1) return;
  atomicAdd(&ode_tally[0], __popc(lanes));
  if (failed != 0) atomicAdd(&ode_tally[1], __popc(failed));
}

// An objective whose formula reads states. `System` also has `kTimes`, `schedule()` and
// `accuracy()`.
template <class System, class Formula>
struct Integrated {
  static constexpr bool kElementwise = false, kHasTables = false;
  using Tally = Sum<double>;

  template <class X>
  __device__ Integrated(const Form& form, const double* row, const X& /*x*/)
      : form(form), first(row[0]) {}

  template <class X, class Table = int>
  __device__ Tally term(const X&, int, const Table& = {}, const Table& = {}) const {
    return {};
  }

  template <class X>
  __device__ double finish(const X& x, const Tally& /*tally*/) const {
    Array<double, 1 + System::frame().states * System::kTimes> row;
    row[0] = first;
    ThreadMachine<System> machine(x, nullptr, 0, row.items + 1, System::kTimes);
    const bool is_solved = ode::integrate(machine, System::schedule(), System::accuracy());
    count_solution(is_solved);
    return is_solved ? evaluate<Formula, X, double>(form, nullptr, row.items, x) : not_a_number();
  }

  Form form;
  double first;
};

}  // namespace swarmfit::gpu
