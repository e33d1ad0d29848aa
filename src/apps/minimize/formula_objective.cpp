#include "apps/minimize/formula_objective.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <tuple>

#include "apps/minimize/merit.hpp"
#include "apps/minimize/pieces.hpp"
#include "apps/minimize/readings.hpp"
#include "apps/minimize/results.hpp"
#include "apps/minimize/solver.hpp"
#include "backends/simd/formulas.hpp"
#include "formula/block_interpreter.hpp"
#include "formula/derivative.hpp"
#include "formula/program.hpp"
#include "formula/space.hpp"

namespace swarmfit::minimization {
namespace {

using formula::Expr;
using formula::Output;
using formula::Program;

// The doubles in an AVX-512 register.
constexpr std::size_t kWidestVector = 8;

class FormulaObjective final : public Objective {
 public:
  FormulaObjective(const formula::FormulaProblem& stated, Precision precision, Device device)
      : space_(stated.parameters, released_columns()) {
    axes = space_.axes();
    // A swarm needs a dimension, even if every parameter is fixed.
    if (axes.empty()) axes.push_back({{0, 0}, 0});
    tolerance = stated.tolerance;
    lanes = kWidestVector;
    sign = stated.maximize ? -1 : 1;

    formula::Graph& graph = *graph_;
    formula::Scope scope(graph);
    values_.emplace(program_of(space_.define(graph, scope), graph));
    std::vector<Expr> pieces = translate(stated, scope, device);
    for (const formula::Formula& text : stated.constraints) origins.push_back(text.origin);
    costs_.emplace(program_of(pieces, graph));
    gradient_.emplace(
        readings_ ? gradient_program(readings_->with_slopes(pieces), readings_->row_size(true))
                  : gradient_program(pieces, 0));
    measure_scales(pieces);
    if (!constraints.empty())
      infeasible_fitness = precision == Precision::float32 ? 0x1p100 : 0x1p880;
    const Expr ordering = fitness_of(pieces);
    fitness_ = std::make_shared<Program>(program_of({&ordering, 1}, graph));
    fitness_code_.emplace(*fitness_);
    pieces_ = std::move(pieces);
    has_merit = !readings_;
    if (has_merit && std::ranges::any_of(axes, &Axis::discrete)) stated_ = stated;
  }

  [[nodiscard]] Problem problem() const override {
    Form form{};
    form.kind = ObjectiveKind::formula;
    form.dimensions = static_cast<int>(axes.size());
    form.terms = std::max(fitness_->shared_stage().length, 1);
    form.header = 1;
    Problem problem;
    problem.form = form;
    problem.axes = axes;
    problem.formula = {fitness_, fitness_->work()};
    if (readings_) {
      problem.formula.work += readings_->work();
      problem.integration = readings_->integration();
      problem.complete_row = [this](const double* x, const double* row) {
        return readings_->row_at(x, row[0], false);
      };
    }
    return problem;
  }

  [[nodiscard]] std::vector<double> row(double looseness) const override { return {looseness}; }

  void fitness(std::span<const double> points, double looseness,
               std::span<double> results) const override {
    if (!readings_) fitness_code_.value().evaluate(points, &looseness, results);
    for (std::size_t k = 0; readings_ && k < results.size(); ++k) {
      const std::span<const double> x = points.subspan(k * axes.size(), axes.size());
      const std::vector<double> row = readings_->row_at(x.data(), looseness, false);
      fitness_code_.value().evaluate(x, row.data(), results.subspan(k, 1));
    }
  }

  [[nodiscard]] double evaluate(std::span<const double> x,
                                std::span<double> values) const override {
    std::vector<double> all(1 + constraints.size());
    const std::vector<double> row =
        readings_ ? readings_->row_at(x.data(), 0, false) : std::vector<double>();
    costs_.value().run({x.data(), nullptr, row.data()}, all.data());
    std::copy(all.begin() + 1, all.end(), values.begin());
    return all[0];
  }

  void differentiate(std::span<const double> x, std::span<const double> weights,
                     std::span<double> gradient) const override {
    std::ranges::fill(gradient, 0);
    std::vector<double> row;
    if (readings_) {
      row = readings_->row_at(x.data(), 0, true);
      row.insert(row.end(), weights.begin(), weights.end());
    }
    gradient_.value().run({x.data(), nullptr, readings_ ? row.data() : weights.data()},
                          gradient.data());
  }

  // A formula that only just fits the graph does without.
  [[nodiscard]] std::optional<MeritProblem> merit() const override {
    try {
      return make_merit(*this, pieces_);
    } catch (const formula::TooLarge&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] std::optional<Relaxation> relaxation() const override {
    try {
      return stated_ ? std::optional(make_relaxation(*this, *stated_, space_)) : std::nullopt;
    } catch (const formula::TooLarge&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> result;
    for (const formula::Element& element : space_.elements())
      result.push_back(space_.name(element));
    return result;
  }

  [[nodiscard]] Reading read(std::span<const double> x) const override {
    Reading reading{std::vector<double>(space_.elements().size())};
    formula::interpret<double>(values_.value(), {x.data()}, reading.values.data());
    for (std::size_t i = 0; i < reading.values.size(); ++i) {
      if (space_.edges(space_.elements()[i]).are_reached_by(reading.values[i]))
        reading.at_bound = true;
    }
    return reading;
  }

 private:
  std::vector<Expr> translate(const formula::FormulaProblem& stated, formula::Scope& scope,
                              Device device) {
    if (formula::states_of(stated.formula).names.empty()) {
      scope.define(stated.data);
      return translate_pieces(stated, scope, constraints);
    }
    formula::Scope reading = readings_.emplace(stated, space_, device).scope_in(*graph_, space_);
    reading.define(stated.data);
    lanes = 1;
    std::vector<Expr> pieces = translate_pieces(stated, reading, constraints);
    // A solution that has failed is NaN, whatever the formula makes of that.
    pieces[0] = pieces[0] + graph_->load(Op::row, 1) * 0;
    return pieces;
  }

  // Its row holds the weights, from `offset` on.
  static Program gradient_program(std::span<const Expr> pieces, int offset) {
    formula::Graph& graph = *pieces[0].graph;
    std::vector<formula::Slope> seeds;
    for (const Expr piece : pieces) {
      seeds.push_back({piece, graph.load(Op::row, offset, piece.length())});
      offset += std::max(piece.length(), 1);
    }
    std::vector<Output> outputs;
    formula::append_gradient(formula::differentiate(seeds), 0, outputs);
    return {graph, outputs};
  }

  void measure_scales(std::span<const Expr> pieces) {
    if (constraints.empty()) return;
    std::vector samples(kSamplePoints, std::vector<double>(constraints.size()));
    for (Uint32 sample = 0; sample < kSamplePoints; ++sample) {
      std::ignore = evaluate(sample_point(axes, sample), samples[sample]);
    }
    set_scales(pieces, samples, constraints);
  }

  // One number that orders points as `Solution::beats` does. Infeasible ones take the top of the
  // range of numbers, so the back ends need know nothing of constraints.
  [[nodiscard]] Expr fitness_of(std::span<const Expr> pieces) const {
    formula::Graph& graph = *pieces[0].graph;
    const Expr zero = graph.constant(0);
    // NaN for an infinite cost, which must not win either.
    const Expr cost = pieces[0] + pieces[0] * 0;
    if (constraints.empty()) return cost;

    // These numbers are data, so that they do not change the source of a GPU's kernel.
    const Expr allowed = graph.datum(tolerance);
    Expr violation = zero;
    std::size_t first = 0;
    for (const Expr piece : pieces.subspan(1)) {
      const Constraint& constraint = constraints[first];
      first += std::max(piece.length(), 1);
      const Expr band =
          apply(Op::max, graph.load(Op::row, 0) * graph.datum(constraint.scale), allowed);
      const Expr miss = constraint.is_equality ? apply(Op::abs, piece) - band : piece - allowed;
      violation = violation + total(apply(Op::max, miss, zero)) * graph.datum(1 / constraint.scale);
    }
    // An eighth root fits any violation into that range.
    const Expr root = apply(Op::sqrt, apply(Op::sqrt, apply(Op::sqrt, violation)));
    return select(violation, (root * 0x1p11 + 1) * infeasible_fitness,
                  apply(Op::min, cost, graph.constant(infeasible_fitness / 2)));
  }

  formula::Space space_;
  std::optional<formula::FormulaProblem> stated_;  // only if it can be relaxed
  std::unique_ptr<formula::Graph> graph_ = std::make_unique<formula::Graph>();
  std::optional<Readings> readings_;
  std::vector<Expr> pieces_;  // the cost, and then the constraints
  std::optional<Program> values_;
  std::optional<formula::BlockInterpreter> costs_;
  std::optional<formula::BlockInterpreter> gradient_;
  std::shared_ptr<const Program> fitness_;
  std::optional<backends::simd::FormulaCosts> fitness_code_;
};

}  // namespace

std::unique_ptr<Objective> make_formula_objective(const formula::FormulaProblem& problem,
                                                  Precision precision, Device device) {
  try {
    return std::make_unique<FormulaObjective>(problem, precision, device);
  } catch (const formula::TooLarge&) {
    formula::refuse_size(problem.formula);
  }
}

std::unique_ptr<search::Solver> make_formula_solver(const formula::FormulaProblem& problem,
                                                    const Settings& settings) {
  Settings own = settings;
  if (!formula::states_of(problem.formula).names.empty()) {
    if (own.precision == Precision::float32)
      throw InputError("precision: differential equations need float64");
    own.precision = Precision::float64;
  } else if (problem.ode.is_given()) {
    throw InputError("ode: this goes with differential equations, as in x' = -k*x");
  }
  return make_solver({make_formula_objective(problem, own.precision, own.device), own});
}

}  // namespace swarmfit::minimization
