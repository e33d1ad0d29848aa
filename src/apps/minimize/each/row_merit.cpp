#include "apps/minimize/each/row_merit.hpp"

#include <algorithm>

#include "apps/minimize/merit.hpp"
#include "apps/minimize/pieces.hpp"
#include "base/median.hpp"
#include "formula/block_interpreter.hpp"

namespace swarmfit::each {
namespace {

using formula::Expr;
using minimization::total;

// Returns the spread, and sets the constraints' scales.
double measure_rows(const Model& model, const ProblemTable& table,
                    std::span<Objective::Constraint> constraints) {
  constexpr std::size_t kMeasuredRows = 9;
  const std::vector<Expr>& pieces = model.pieces();
  const formula::BlockInterpreter program(minimization::program_of(pieces, *pieces[0].graph));
  std::vector<double> row(MeritForm::kColumns + table.width);
  std::vector<double> spreads;
  std::vector<std::vector<double>> samples;
  for (std::size_t i = 0; i < table.rows; i += table.rows / kMeasuredRows + 1) {
    while (i < table.rows && table.is_bad[i] != 0) ++i;
    if (i == table.rows) break;
    std::ranges::copy(table.row(i), row.begin() + MeritForm::kColumns);
    std::vector<double> costs;
    for (Uint32 sample = 0; sample < minimization::kSamplePoints; ++sample) {
      std::vector<double> all(1 + constraints.size());
      const std::vector<double> x = minimization::sample_point(model.axes(), sample);
      program.run({x.data(), nullptr, row.data()}, all.data());
      costs.push_back(all[0]);
      samples.emplace_back(all.begin() + 1, all.end());
    }
    spreads.push_back(minimization::summary_of(std::move(costs)).spread);
  }
  minimization::set_scales(pieces, samples, constraints);
  return spreads.empty() ? 1 : median_in_place(spreads);
}

}  // namespace

RowMerit make_row_merit(const Model& model, const ProblemTable& table, double tolerance) {
  // A descent nears an inequality from outside. If the tolerance is below this share of the scale,
  // it aims that far inside.
  constexpr double kReach = 1e-11;
  std::vector<Objective::Constraint> constraints = model.constraints();
  const double spread = measure_rows(model, table, constraints);
  const MeritForm form{static_cast<int>(model.axes().size()), static_cast<int>(constraints.size()),
                       true, static_cast<int>(table.width)};

  std::vector<Expr> pieces = model.pieces();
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
  std::vector<formula::Output> outputs =
      minimization::merit_outputs(pieces, constraints, form, spread);
  outputs.push_back({pieces[0].id, form.cost()});
  if (!constraints.empty()) {
    outputs.push_back({select(graph.datum(tolerance) < worst, sum, worst).id, form.miss()});
  }
  const auto program = std::make_shared<formula::Program>(graph, outputs);
  return {{form, {program, program->work()}, model.axes()}, spread};
}

}  // namespace swarmfit::each
