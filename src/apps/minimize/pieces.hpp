// The pieces of a problem in its graph: the cost, and then the constraints.
#pragma once

#include <span>
#include <vector>

#include "formula/program.hpp"
#include "formula/scope.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// A lower cost is better, for `maximize` too. It lists each element of a constraint in
// `constraints`. Throws InputError and formula::TooLarge.
std::vector<formula::Expr> translate_pieces(const formula::FormulaProblem& stated,
                                            formula::Scope& scope,
                                            std::vector<Objective::Constraint>& constraints);

// The same for a Pareto front, where the objectives come first in place of the cost. Later formulas
// may use an objective by its name, unless that is among the `taken` or has another meaning.
std::vector<formula::Expr> translate_front(const formula::FormulaProblem& stated,
                                           formula::Scope& scope,
                                           std::vector<Objective::Constraint>& constraints,
                                           std::span<const std::string> taken = {});

// A constraint's scale is the median size of its piece, so that no constraint's units outweigh the
// rest. Each sample has the values of all constraints at a random point.
void set_scales(std::span<const formula::Expr> pieces, std::span<const std::vector<double>> samples,
                std::span<Objective::Constraint> constraints);

// Its outputs are the elements of the pieces, in order.
formula::Program program_of(std::span<const formula::Expr> pieces, const formula::Graph& graph);

// The sum of the elements of a vector, or a scalar itself.
formula::Expr total(formula::Expr x);

}  // namespace swarmfit::minimization
