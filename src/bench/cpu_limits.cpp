// Small loops whose speed is limited only by memory, or only by arithmetic.
#include "bench/cpu_limits.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>

#include "base/stopwatch.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::bench {
namespace {

constexpr std::size_t kPiece = std::size_t{1} << 16;
constexpr int kPasses = 4;
constexpr int kChains = 12;      // enough to hide the latency, and few enough for 16 registers
constexpr int kSteps = 1 << 21;  // float32 still counts exactly

// The loops, for vectors of `kBytes`. They take the instruction set of the function that calls
// them.
template <int kBytes>
struct Loops {
  [[gnu::always_inline]] static void add(float* __restrict a, const float* __restrict b) {
    for (std::size_t i = 0; i < kPiece; ++i) a[i] += b[i];
  }

  // Returns the operations done, or 0 if the result is wrong.
  template <class Real>
  [[gnu::always_inline]] static double multiply_add() {
    using Vector [[gnu::vector_size(kBytes)]] = Real;
    constexpr int kLanes = kBytes / sizeof(Real);
    const volatile Real hidden_one = 1;
    const Vector one = Vector{} + hidden_one;
    Vector chains[kChains];  // NOLINT(modernize-avoid-c-arrays): a template drops the attribute
    for (int chain = 0; chain < kChains; ++chain) chains[chain] = one * Real(chain);
    for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
      for (Vector& x : chains) x = x * one + one;
    }
    bool right = true;
    for (int chain = 0; chain < kChains; ++chain) {
      const Vector x = chains[chain];
      for (int lane = 0; lane < kLanes; ++lane) right = right && x[lane] == Real(chain + kSteps);
    }
    return right ? 2.0 * kLanes * kChains * kSteps : 0;
  }
};

struct InstructionSet {
  void (*add)(float*, const float*);
  double (*multiply_add)(Precision);
};

#define SWARMFIT_LOOPS(name, bytes, ...)                                             \
  __VA_ARGS__ void add_##name(float* a, const float* b) { Loops<bytes>::add(a, b); } \
  __VA_ARGS__ double multiply_add_##name(Precision precision) {                      \
    return precision == Precision::float32 ? Loops<bytes>::multiply_add<float>()     \
                                           : Loops<bytes>::multiply_add<double>();   \
  }

SWARMFIT_LOOPS(baseline, 16)
#ifdef __x86_64__
SWARMFIT_LOOPS(avx2, 32, [[gnu::target("avx2,fma")]])
SWARMFIT_LOOPS(avx512, 64, [[gnu::target("avx512f,fma")]])
#endif

InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return {add_avx512, multiply_add_avx512};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return {add_avx2, multiply_add_avx2};
  }
#endif
  return {add_baseline, multiply_add_baseline};
}

// Takes the best pass, since other work on the machine can only slow one down.
template <class Pass>
double passes_per_second(const Pass& pass) {
  double best = 0;
  for (int i = 0; i < kPasses; ++i) {
    const Stopwatch watch;
    pass();
    best = std::max(best, 1e3 / watch.milliseconds());
  }
  return best;
}

// Two arrays of 128 to 512 MB. More cores bring more cache, which the arrays have to outgrow.
std::size_t elements_for(int threads) { return std::clamp(threads, 2, 8) * (std::size_t{1} << 24); }

// A piece always goes to the same thread, so that its pages stay in that thread's NUMA node.
template <class Body>
void for_pieces(int threads, const Body& body) {
  const std::size_t elements = elements_for(threads);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (std::size_t first = 0; first < elements; first += kPiece) body(first);
}

float pattern(std::size_t i) { return static_cast<float>(static_cast<int>(i) & 1023); }

void expect_pattern_times(float factor, std::span<const float> values) {
  int wrong = 0;
  for (std::size_t i = 0; i < values.size(); ++i) wrong += values[i] == factor * pattern(i) ? 0 : 1;
  if (wrong > 0) throw MachineError("a loop over the CPU's memory gave wrong numbers");
}

void measure_memory(int threads, backends::Limits& limits) {
  const std::size_t elements = elements_for(threads);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): left unwritten, for the threads to touch first
  const auto memory = std::make_unique_for_overwrite<float[]>(2 * elements);
  float* const a = memory.get();
  float* const b = a + elements;
  for_pieces(threads, [&](std::size_t first) {
    for (std::size_t i = first; i < first + kPiece; ++i) a[i] = b[i] = pattern(i);
  });
  const auto bytes_per_second = [&](double accesses, const auto& piece) {
    return accesses * static_cast<double>(elements * sizeof(float)) *
           passes_per_second([&] { for_pieces(threads, piece); });
  };

  const auto add = widest_instruction_set().add;
  limits.add_bytes_per_second = bytes_per_second(3, [&](std::size_t i) { add(a + i, b + i); });
  expect_pattern_times(kPasses + 1, {a, elements});
  limits.copy_bytes_per_second = bytes_per_second(
      2, [&](std::size_t i) { std::memcpy(a + i, b + i, kPiece * sizeof(float)); });
  expect_pattern_times(1, {a, elements});
}

double measure_arithmetic(int threads, Precision precision) {
  const auto multiply_add = widest_instruction_set().multiply_add;
  double operations = 0;
  const double rate = passes_per_second([&] {
    double sum = 0;
    bool right = true;
#pragma omp parallel num_threads(threads) reduction(+ : sum) reduction(&& : right)
    {
      sum = multiply_add(precision);
      right = sum > 0;
    }
    if (!right) throw MachineError("a multiply-add loop on the CPU gave wrong numbers");
    operations = sum;
  });
  return operations * rate;
}

}  // namespace

backends::Limits measure_cpu_limits(int threads, Precision precision) {
  backends::Limits limits;
  measure_memory(threads, limits);
  limits.operations_per_second = measure_arithmetic(threads, precision);
  return limits;
}

}  // namespace swarmfit::bench
