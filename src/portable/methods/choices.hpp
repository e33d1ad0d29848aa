// The variants of the algorithm that a job chooses between and a kernel must know.
#pragma once

namespace swarmfit::inline methods {

enum class Topology : unsigned char { global, ring, von_neumann, random };
enum class Boundary : unsigned char { clamp, reflect, wrap };
enum class Rule : unsigned char {
  inertia,
  constriction,
  fully_informed,
  comprehensive,
  competitive
};
enum class Loss : unsigned char { cauchy, huber, squares };

enum class ObjectiveKind : unsigned char {
  sphere,
  rastrigin,
  rosenbrock,
  ackley,
  griewank,
  pose,
  rotation,
  formula,
  black_box  // a function of the caller's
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

}  // namespace swarmfit::inline methods
