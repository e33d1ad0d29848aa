// The variants of the algorithm that a job chooses between and a kernel must know.
#pragma once

namespace swarmfit {

enum class Topology : unsigned char { global, ring };
enum class Boundary : unsigned char { clamp, reflect };
enum class Loss : unsigned char { cauchy, huber, squares };

enum class ObjectiveKind : unsigned char {
  sphere,
  rastrigin,
  rosenbrock,
  ackley,
  griewank,
  pose,
  rotation,
  formula
};

// Why a search ended.
enum class Stop : unsigned char {
  running,
  iterations,
  stall,
  target,
  evaluations,
  seconds,
  interrupted
};

}  // namespace swarmfit
