// What a global method must offer to take part in the default strategy. A method is plain state: it
// asks for points, is told their fitness, and never calls an objective. So it can be copied, saved,
// paused and sent to another rank at any time between `tell` and `ask`.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "methods/portable_bytes.hpp"

namespace swarmfit::inline methods {

// What a back end can offer a method that descends on it.
struct GradientOffer {
  double work = 0;  // roughly the arithmetic operations in one gradient; 0 if there is none
  int constraints = 0;
  bool on_gpu = false;
  bool is_float32 = false;
  // For a relaxation: the integers and listed values, and the ways to choose them all.
  int ladders = 0;
  double patterns = 0;

  void serialize(auto& archive) {
    archive(work, constraints, on_gpu, is_float32, ladders, patterns);
  }
};

struct SizeRequest {
  int dimensions;
  int turn;                       // how many runs of the method came before
  double evaluations;             // the most that the run may take
  std::optional<int> population;  // the user's `swarm.particles`
  GradientOffer gradient{};
};

struct MethodSize {
  int population = 0;
  double least_evaluations = 0;  // with fewer, a run is not worth starting
  double likely_evaluations = 0;
  int batch = population;  // the most evaluations that it makes at once
};

struct MethodTraits {
  std::string_view name;
  // Raise it whenever the saved state or the steps change. A checkpoint of another revision then
  // restarts the method from its best point.
  int revision;
  double share;  // of the default strategy's effort, where the particle swarm has 1
  // If so, it starts from a polished point, and runs again after each polish that gains enough.
  bool alternates_with_polish;
  MethodSize (*size)(const SizeRequest&);
};

struct MethodStart {
  std::vector<Range> box;  // no range is empty
  std::vector<double> x;
  Stream stream;
  int population;
  bool is_local = false;  // x is already near a minimum, and the method should stay there
  GradientOffer gradient{};
};

template <class M>
concept GlobalMethod = std::semiregular<M> && std::constructible_from<M, MethodStart> &&
                       requires(M method, double lag) {
                         { M::kTraits } -> std::convertible_to<MethodTraits>;
                         // How many evaluations the next `ask` is for.
                         { method.batch_size() } -> std::same_as<int>;
                         // `lag` is how far its best fitness is behind that of other searches.
                         { method.is_done(lag) } -> std::same_as<bool>;
                       };

// Most methods ask the host for the fitness of points. The swarm of minima asks a back end for
// whole epochs, and branch and bound for the descents of whole nodes.
template <class M>
concept PointMethod = GlobalMethod<M> && requires(M method, std::span<const double> fitness) {
  // The points follow each other.
  { method.ask() } -> std::same_as<std::span<const double>>;
  // Lower is better, and none is NaN. True if that ends an iteration.
  { method.tell(fitness) } -> std::same_as<bool>;
};

// Mirrors x at the ends of the range until it is inside.
inline double reflect(const Range& range, double x) {
  if (x >= range.lower && x <= range.upper) return x;
  const double share = std::fmod(std::abs(x - range.lower) / range.width(), 2);
  // A range near the largest number can overflow on the way.
  if (std::isnan(share)) return x > range.upper ? range.upper : range.lower;
  return std::min(range.lower + std::min(share, 2 - share) * range.width(), range.upper);
}

}  // namespace swarmfit::inline methods
