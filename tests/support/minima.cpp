#include "tests/support/minima.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backends/reference/minima.hpp"

namespace swarmfit::test {
namespace {

// It fills no pack and no warp.
constexpr int kOddSwarm = 21;

void expect_same_steps(backends::MinimaBackend& backend, const MinimaCase& problem,
                       Precision precision) {
  const auto reference = backends::reference::make_minima_backend(problem.merit, precision);
  MinimaSwarm own = problem.swarm(kOddSwarm, precision);
  MinimaSwarm other = own;
  MinimaBatch batch = own.ask();
  MinimaBatch wanted = other.ask();
  // Short descents bring in the proposals and the neighbours before rounding can add up.
  for (MinimaBatch* each : {&batch, &wanted}) {
    each->rules.evaluations = 6;
    each->rules.longest_descent = 4;
    each->epochs = 3;
  }
  backend.advance(batch);
  reference->advance(wanted);

  const double tolerance = precision == Precision::float32 ? 1e-3 : 1e-8;
  const int size = problem.merit.form.vectors_size();
  int astray = 0;
  for (int p = 0; p < kOddSwarm; ++p) {
    bool is_alike = batch.population.particles[p].hops == wanted.population.particles[p].hops;
    for (int i = p * size; i < (p + 1) * size; ++i) {
      const double x = wanted.population.vectors[i];
      is_alike =
          is_alike && std::abs(batch.population.vectors[i] - x) <= tolerance * (1 + std::abs(x));
    }
    astray += is_alike ? 0 : 1;
  }
  // Rounding can tip a comparison, and that particle then goes its own way.
  EXPECT_LE(astray, precision == Precision::float32 ? 4 : 1);
}

void expect_true_costs(backends::MinimaBackend& backend, const MinimaCase& problem,
                       Precision precision) {
  const Objective& objective = *problem.objective;
  MinimaSwarm swarm = problem.swarm(kOddSwarm, precision);
  MinimaBatch batch = swarm.ask();
  batch.epochs = 4;
  backend.advance(batch);
  swarm.tell();
  const Solution& best = swarm.best();
  ASSERT_EQ(best.x.size(), objective.axes.size());
  std::vector<double> values(objective.constraints.size());
  const double in_float64 = values.empty() ? 1e-11 : 1e-4;
  const double tolerance = precision == Precision::float32 ? 1e-3 : in_float64;
  EXPECT_NEAR(objective.evaluate(best.x, values), best.cost, tolerance * (1 + std::abs(best.cost)));
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_LT(objective.constraints[i].is_equality ? std::abs(values[i]) : values[i],
              10 * tolerance);
  }
}

}  // namespace

formula::FormulaProblem cluster_problem(int atoms) {
  return problem_of(
      fmt::format("well(s) = 4*s*(s - 1)\n"
                  "sum(well(((x[i] - x[j])^2 + (y[i] - y[j])^2 + (z[i] - z[j])^2)^-3)"
                  " for i in range({}) for j in range(i))",
                  atoms),
      {vector_of("x", -2, 2, atoms), vector_of("y", -2, 2, atoms), vector_of("z", -2, 2, atoms)});
}

formula::FormulaProblem packing_problem(int circles) {
  return problem_of("-sum(r)",
                    {vector_of("x", 0, 1, circles), vector_of("y", 0, 1, circles),
                     vector_of("r", 0, 0.5, circles)},
                    {"r <= x <= 1 - r", "r <= y <= 1 - r",
                     fmt::format("hypot(x[i] - x[j], y[i] - y[j]) >= r[i] + r[j]"
                                 " for i in range({}) for j in range(i)",
                                 circles)});
}

MinimaCase::MinimaCase(const formula::FormulaProblem& stated)
    : objective(minimization::make_formula_objective(stated, Precision::float64)),
      merit(objective->merit().value_or(MeritProblem())) {}

MinimaSwarm MinimaCase::swarm(int particles, Precision precision) const {
  return MinimaSwarm({.box = {merit.axes.begin(), merit.axes.end()},
                      .x = {},
                      .stream = {5, 2},
                      .population = particles,
                      .gradient = {merit.merit.work, merit.form.constraints, false,
                                   precision == Precision::float32}});
}

std::vector<formula::FormulaProblem> minima_problems() {
  formula::Parameter phases = vector_of("a", 0, 2 * kPi, 9);
  phases.periodic = true;
  return {
      problem_of("sin(5*x) + x^2", {ranged("x", -3, 2)}),
      problem_of("sum(sin(3*x[1:]*x[:-1]) + x[1:]^2/4) + x[0]", {vector_of("x", -2, 3, 37)}),
      cluster_problem(7),
      problem_of("c = cos(a); s = sin(a)\n"
                 "sum((c[i]*c[j] + s[i]*s[j])*sin(i*j) for i in range(9) for j in range(i))",
                 {phases}),
      problem_of("sum(max(sin(x[i] + j*x[j]) for j in range(i + 1)) + "
                 "prod(1 + x[j]/9 for j in range(i)) for i in range(6))",
                 {vector_of("x", -1, 1, 6)}),
      problem_of("(x - k)^2 + (k - 4)^2 + cos(x)", {ranged("x", -9, 9), listed("k", {1, 3, 8})}),
      problem_of("sum(x*range(5)) + y", {vector_of("x", -2, 2, 5), ranged("y", 0, 1)},
                 {"dot(x, x) == 1", "y >= x[0] + 0.5"}),
      packing_problem(4)};
}

void expect_like_reference(backends::MinimaBackend& backend, const MinimaCase& problem,
                           Precision precision) {
  expect_same_steps(backend, problem, precision);
  expect_true_costs(backend, problem, precision);
}

}  // namespace swarmfit::test
