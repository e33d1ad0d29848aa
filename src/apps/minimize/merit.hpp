// Writes a formula's merit function for the swarm of minima into its graph.
#pragma once

#include <span>

#include "formula/program.hpp"
#include "formula/space.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// The pieces are the objective's cost, and then its constraints. Throws formula::TooLarge.
MeritProblem make_merit(const Objective& objective, std::span<const formula::Expr> pieces);

// The outputs of its program. `spread` is how much the cost differs between points.
std::vector<formula::Output> merit_outputs(std::span<const formula::Expr> pieces,
                                           std::span<const Objective::Constraint> constraints,
                                           const MeritForm& form, double spread);

struct CostSample {
  double median = 0;
  double spread = 1;  // between the quartiles
};

// It passes over costs that are not finite.
CostSample summary_of(std::vector<double> costs);

// One of a fixed series of random points in the box, for measuring the sizes of things.
std::vector<double> sample_point(std::span<const Axis> axes, Uint32 number);
inline constexpr Uint32 kSamplePoints = 15;

// For a table of problems with so many columns. It also gives a point's `RowScore`.
MeritProblem merit_for_rows(std::vector<formula::Expr> pieces,
                            std::span<const Objective::Constraint> constraints,
                            std::vector<Axis> axes, int columns, double spread, double tolerance);

// The objective is that of the stated problem, in that space. Throws formula::TooLarge.
Relaxation make_relaxation(const Objective& objective, const formula::FormulaProblem& stated,
                           const formula::Space& space);

}  // namespace swarmfit::minimization
