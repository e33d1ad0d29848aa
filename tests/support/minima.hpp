// Swarms of minima on a back end, and what any back end must do with them.
#pragma once

#include <memory>
#include <vector>

#include "backends/minima_backend.hpp"
#include "methods/minima_swarm.hpp"
#include "tests/support/formulas.hpp"

namespace swarmfit::test {

// The Lennard-Jones energy of so many atoms.
formula::FormulaProblem cluster_problem(int atoms);
// The largest sum of radii in the unit square.
formula::FormulaProblem packing_problem(int circles);

struct MinimaCase {
  explicit MinimaCase(const formula::FormulaProblem& stated);

  [[nodiscard]] MinimaSwarm swarm(int particles, Precision precision) const;

  std::unique_ptr<Objective> objective;
  MeritProblem merit;
};

// Formulas of awkward sizes, with every kind of loop, constraint and parameter.
std::vector<formula::FormulaProblem> minima_problems();

// A few steps must end where the reference's do, and every minimum must have its formula's cost.
void expect_like_reference(backends::MinimaBackend& backend, const MinimaCase& problem,
                           Precision precision);

}  // namespace swarmfit::test
