#include "apps/minimize/merit.hpp"

#include <algorithm>
#include <cmath>

#include "apps/minimize/pieces.hpp"
#include "formula/derivative.hpp"
#include "formula/program.hpp"

namespace swarmfit::minimization {
namespace {

using formula::Expr;

CostSample sample_costs(const Objective& objective) {
  std::vector<double> costs(kSamplePoints);
  for (Uint32 sample = 0; sample < kSamplePoints; ++sample) {
    costs[sample] = objective.solution_at(sample_point(objective.axes, sample)).cost;
  }
  return summary_of(std::move(costs));
}

// float32 has seven digits. It will do if four are left for the differences between points and
// between their costs. The augmented Lagrangian needs more.
bool suits_float32(const Objective& objective, const CostSample& costs) {
  constexpr double kLeastShare = 1e-3;
  constexpr double kLargest = 1e15;  // its square is still a number
  const auto is_resolved = [](double size, double spread) {
    return spread >= kLeastShare * std::abs(size) && spread < kLargest && spread > 1 / kLargest;
  };
  return objective.constraints.empty() && is_resolved(costs.median, costs.spread) &&
         std::ranges::all_of(objective.axes, [&](const Axis& axis) {
           return is_resolved(std::max(-axis.lower, axis.upper), axis.width());
         });
}

}  // namespace

CostSample summary_of(std::vector<double> costs) {
  std::erase_if(costs, [](double cost) { return !std::isfinite(cost); });
  if (costs.empty()) return {};
  std::ranges::sort(costs);
  const double spread = costs[costs.size() * 3 / 4] - costs[costs.size() / 4];
  return {costs[costs.size() / 2], std::isnormal(spread) ? spread : 1};
}

std::vector<double> sample_point(std::span<const Axis> axes, Uint32 number) {
  std::vector<double> x(axes.size());
  for (int d = 0; d < std::ssize(x); ++d) {
    const double share = uniform(draw({0, 0}, number, d, kPositionRound)[0]);
    x[d] = axes[d].clamp(axes[d].lower + share * axes[d].width());
  }
  return x;
}

// With c for a constraint, r for its penalty and m for its multiplier, the next multiplier is m +
// d, where d = r*c for an equality and max(r*c, -m) otherwise. The merit is the cost plus the sum
// of d*m/r and of the gap, d*d/(2*r) (Rockafellar, 1973).
std::vector<formula::Output> merit_outputs(std::span<const Expr> pieces,
                                           std::span<const Objective::Constraint> constraints,
                                           const MeritForm& form, double spread) {
  // A gap below this share of the cost's spread is rounding, even beside a cost of 0.
  constexpr double kNoGap = 1e-17;
  formula::Graph& graph = *pieces[0].graph;

  std::vector<formula::Slope> seeds{{pieces[0], graph.constant(1)}};
  std::vector<formula::Output> outputs;
  Expr pull = graph.constant(0);
  Expr gap = pull;
  int first = 0;
  for (const Expr piece : pieces.subspan(1)) {
    const Objective::Constraint& constraint = constraints[first];
    // In these units, one penalty suits every cost and every constraint.
    const Expr penalty =
        graph.load(Op::row, MeritForm::kPenalty) * graph.datum(spread / square(constraint.scale));
    const Expr multiplier = graph.load(Op::row, form.multipliers() + first, piece.length());
    const Expr change =
        constraint.is_equality ? penalty * piece : apply(Op::max, -multiplier, penalty * piece);
    const Expr next = multiplier + change;
    seeds.push_back({piece, next});
    outputs.push_back({next.id, form.next_multipliers() + first, piece.length()});
    pull = pull + total(change * multiplier) / penalty;
    gap = gap + total(change * change) / (penalty * 2);
    first += std::max(piece.length(), 1);
  }
  outputs.push_back({(pieces[0] + pull + gap).id, form.merit()});
  if (form.constraints > 0) {
    const Expr real_gap = apply(Op::max, gap - graph.datum(kNoGap * spread), like(gap, 0));
    outputs.push_back({real_gap.id, form.gap()});
  }
  formula::append_gradient(formula::differentiate(seeds), 0, outputs);
  return outputs;
}

MeritProblem merit_for_rows(std::vector<Expr> pieces,
                            std::span<const Objective::Constraint> constraints,
                            std::vector<Axis> axes, int columns, double spread, double tolerance) {
  // A descent nears an inequality from outside. If the tolerance is below this share of the scale,
  // it aims that far inside.
  constexpr double kReach = 1e-11;
  const MeritForm form{static_cast<int>(axes.size()), static_cast<int>(constraints.size()), true,
                       columns};
  formula::Graph& graph = *pieces[0].graph;
  Expr worst = graph.constant(0);
  Expr sum = worst;
  std::size_t first = 0;
  for (Expr& piece : std::span(pieces).subspan(1)) {
    const Objective::Constraint& constraint = constraints[first];
    first += std::max(piece.length(), 1);
    const Expr miss =
        constraint.is_equality ? apply(Op::abs, piece) : apply(Op::max, piece, like(piece, 0));
    worst = apply(Op::max, worst,
                  miss.length() > 0 ? graph.reduce(Op::greatest, miss, miss.length()) : miss);
    sum = sum + total(miss);
    if (!constraint.is_equality && tolerance < kReach * constraint.scale) {
      piece = piece + graph.datum(kReach * constraint.scale);
    }
  }
  std::vector<formula::Output> outputs = merit_outputs(pieces, constraints, form, spread);
  outputs.push_back({pieces[0].id, form.cost()});
  if (!constraints.empty()) {
    outputs.push_back({select(graph.datum(tolerance) < worst, sum, worst).id, form.miss()});
  }
  const auto program = std::make_shared<formula::Program>(graph, outputs);
  return {form, {program, program->work()}, std::move(axes)};
}

Relaxation make_relaxation(const Objective& objective, const formula::FormulaProblem& stated,
                           const formula::Space& space) {
  const auto size = static_cast<int>(objective.axes.size());
  formula::Graph graph;
  formula::Scope scope(graph);
  space.define(graph, scope, {},
               formula::RelaxedRow{MeritForm::kColumns, MeritForm::kColumns + size});
  scope.define(stated.data);
  std::vector<Objective::Constraint> unscaled;
  const std::vector<Expr> pieces = translate_pieces(stated, scope, unscaled);

  std::vector<Axis> axes = objective.axes;
  for (Axis& axis : axes) {
    if (axis.discrete) axis = {{0, 1}};
  }
  const double spread = sample_costs(objective).spread;
  return {
      merit_for_rows(pieces, objective.constraints, axes, 2 * size, spread, objective.tolerance),
      space.ladders(), spread, objective.tolerance};
}

MeritProblem make_merit(const Objective& objective, std::span<const Expr> pieces) {
  const MeritForm form{static_cast<int>(objective.axes.size()),
                       static_cast<int>(objective.constraints.size())};
  const CostSample costs = sample_costs(objective);
  const auto program = std::make_shared<formula::Program>(
      *pieces[0].graph, merit_outputs(pieces, objective.constraints, form, costs.spread));
  return {form, {program, program->work()}, objective.axes, suits_float32(objective, costs)};
}

}  // namespace swarmfit::minimization
