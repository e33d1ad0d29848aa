#include "apps/minimize/each/row_merit.hpp"

#include <algorithm>

#include "apps/minimize/merit.hpp"
#include "apps/minimize/pieces.hpp"
#include "base/median.hpp"
#include "formula/block_interpreter.hpp"

namespace swarmfit::each {
namespace {

using formula::Expr;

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
  std::vector<Objective::Constraint> constraints = model.constraints();
  const double spread = measure_rows(model, table, constraints);
  return {minimization::merit_for_rows(model.pieces(), constraints, model.axes(),
                                       static_cast<int>(table.width), spread, tolerance),
          spread};
}

}  // namespace swarmfit::each
