// How to solve, whatever the problem. An empty value means "choose for me"; resolving a job
// fills it in.
#pragma once

#include <cstdint>
#include <optional>

#include "portable/methods/choices.hpp"

namespace swarmfit::inline problem {

enum class DeviceKind : std::uint8_t { automatic, reference, cpu, cuda };
enum class Precision : std::uint8_t { automatic, float32, float64 };
enum class Strategy : std::uint8_t { automatic, plain };

struct Device {
  DeviceKind kind = DeviceKind::automatic;
  int index = 0;
};

// Falls linearly over the iterations, and jumps to `to` after iteration `drop_after`.
struct Inertia {
  double from = 0;
  double to = 0;
  std::optional<int> drop_after;
};

// The default of `cognitive` and `social` under the rules that constrict.
inline constexpr double kConstrictionPull = 2.05;

inline bool constricts(Rule rule) {
  return rule == Rule::constriction || rule == Rule::fully_informed;
}

struct SwarmSettings {
  Strategy strategy = Strategy::automatic;
  std::optional<int> particles;
  std::optional<int> iterations;
  std::optional<int> restarts;
  std::optional<Rule> rule;
  std::optional<Inertia> inertia;  // stays empty under the rules that constrict
  std::optional<double> cognitive;
  std::optional<double> social;
  std::optional<double> max_velocity;
  std::optional<Topology> topology;
  std::optional<Boundary> boundary;
};

inline constexpr int kStallOff = 0;

struct StopSettings {
  std::optional<int> stall;
  std::optional<double> target;  // this and the next two have no default
  std::optional<std::int64_t> evaluations;
  std::optional<double> seconds;
};

struct Settings {
  std::uint64_t seed = 1;
  Device device;
  std::optional<int> threads;
  Precision precision = Precision::automatic;
  std::optional<bool> polish;
  SwarmSettings swarm;
  StopSettings stop;
  bool count_cycles = false;  // for benchmarks: see Timing
  // Among MPI ranks: the threads of a lone process, for `device: auto` to choose as it would.
  std::optional<int> threads_alone;
};

}  // namespace swarmfit::inline problem
