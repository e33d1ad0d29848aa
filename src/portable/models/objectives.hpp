// From an objective's kind to the type that computes it.
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/models/pose.hpp"
#include "portable/models/test_functions.hpp"

namespace swarmfit::inline models {

template <class T>
struct Tag {
  using Type = T;
};

// Both call `visitor(Tag<CostFunction<T>>{})`. The first knows only the test functions.
template <class T, class Visitor>
constexpr auto visit_function(ObjectiveKind kind, Visitor visitor) {
  switch (kind) {
    case ObjectiveKind::rastrigin:
      return visitor(Tag<Rastrigin<T>>{});
    case ObjectiveKind::rosenbrock:
      return visitor(Tag<Rosenbrock<T>>{});
    case ObjectiveKind::ackley:
      return visitor(Tag<Ackley<T>>{});
    case ObjectiveKind::griewank:
      return visitor(Tag<Griewank<T>>{});
    default:
      return visitor(Tag<Sphere<T>>{});
  }
}

template <class T, class Visitor>
constexpr auto visit_objective(ObjectiveKind kind, Visitor visitor) {
  if (kind == ObjectiveKind::pose) return visitor(Tag<FullPose<T>>{});
  if (kind == ObjectiveKind::rotation) return visitor(Tag<RotationOnly<T>>{});
  return visit_function<T>(kind, visitor);
}

}  // namespace swarmfit::inline models
