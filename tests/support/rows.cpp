#include "tests/support/rows.hpp"

#include <cmath>
#include <numbers>

#include "apps/minimize/each/runner.hpp"
#include "apps/minimize/each/solver.hpp"
#include "apps/minimize/pieces.hpp"
#include "backends/reference/rows.hpp"

namespace swarmfit::test {
namespace {

// The tasks of the rows from `first` on.
each::RowResults search_rows(backends::RowBackend& backend, const each::Setup& setup, int first,
                             int descents, int evaluations) {
  const int count = static_cast<int>(setup.table.rows) - first;
  std::vector<RowTask> tasks(count);
  // The later descents of these hop.
  for (int i = 0; i < count; ++i)
    tasks[i] = {static_cast<Uint32>(first + i), 15, descents, evaluations};
  each::RowResults results{std::vector<RowOutcome>(count),
                           std::vector<double>(count * setup.start.size())};
  backend.search({setup.rules, count, tasks.data(), setup.table.row(first).data(),
                  results.points.data(), false, results.outcomes.data()});
  return results;
}

double cost_of_row(const each::Setup& setup, std::size_t row, const double* unit) {
  std::vector<double> x;
  for (const Axis& axis : setup.model.axes()) x.push_back(axis.lower + axis.width() * *unit++);
  std::vector<double> columns(MeritForm::kColumns + setup.table.width);
  std::ranges::copy(setup.table.row(row), columns.begin() + MeritForm::kColumns);
  const formula::Expr piece = setup.model.pieces()[0];
  double cost = 0;
  formula::interpret<double>(minimization::program_of({&piece, 1}, *piece.graph),
                             {x.data(), nullptr, columns.data()}, &cost);
  return cost;
}

}  // namespace

std::vector<double> spread_over(double min, double max, int count, int kind) {
  const double step = kind == 0 ? std::numbers::phi : std::sqrt(kind + 1.0);
  std::vector<double> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = std::lerp(min, max, std::fmod((i + 1) * step, 1));
  return numbers;
}

each::TableInput input_of(const RowColumns& columns) {
  each::TableInput input{"each", {}, {}};
  for (const auto& [name, numbers] : columns) {
    const formats::MemoryArray array{
        reinterpret_cast<const char*>(numbers.data()), "<f8", {numbers.size()}};
    input.columns.push_back({name, "each." + name, {}, name, array});
  }
  return input;
}

Solved solve_rows(const formula::FormulaProblem& problem, const RowColumns& columns,
                  const Settings& settings) {
  return solve(*each::make_table_solver(problem, input_of(columns), settings, {}));
}

std::vector<formula::FormulaProblem> row_problems() {
  formula::Parameter whole = ranged("n", -4, 9);
  whole.integer = true;
  return {problem_of("(x - a)^2 + sin(3*x*b) + (n - 3*a)^2", {ranged("x", -3, 3), whole}),
          problem_of("h = [sum(q[j] for j in range(i + 1)) for i in range(5)]\n"
                     "hypot(sum(cos(h)) - a, sum(sin(h)) - b)",
                     {vector_of("q", -2, 2, 5)}),
          problem_of("sum(w^2) + b*sum(w[1:]*w[:-1])/3 - a*w[0]", {vector_of("w", 0, 1, 37)},
                     {"sum(w) == 1", "w <= 0.2 + b^2"})};
}

void expect_rows_like_reference(const formula::FormulaProblem& problem,
                                const MakeRowBackend& make) {
  constexpr int kRows = 70;
  constexpr int kFewSteps = 5;
  constexpr int kNoLimit = 1'000'000;
  const RowColumns columns{{"a", spread_over(-1, 1, kRows)}, {"b", spread_over(-1, 1, kRows, 1)}};
  const each::TableInput input = input_of(columns);
  const each::Setup setup(problem, *each::open_table_columns(input), {}, {});
  const std::size_t size = setup.start.size();
  const auto backend = make(setup.merit.problem);

  const auto reference = backends::reference::make_row_backend(setup.merit.problem);
  const each::RowResults expected = search_rows(*reference, setup, 0, 1, kFewSteps);
  const each::RowResults few = search_rows(*backend, setup, 0, 1, kFewSteps);
  for (std::size_t i = 0; i < few.points.size(); ++i) {
    ASSERT_NEAR(few.points[i], expected.points[i], 1e-7) << "row " << i / size;
  }

  constexpr int kLater = 33;
  const each::RowResults all = search_rows(*backend, setup, 0, 4, kNoLimit);
  const each::RowResults later = search_rows(*backend, setup, kLater, 4, kNoLimit);
  for (int row = 0; row < kRows; ++row) {
    const RowOutcome& outcome = all.outcomes[row];
    ASSERT_LE(outcome.best.miss, problem.tolerance) << "row " << row;
    ASSERT_NEAR(outcome.best.cost, cost_of_row(setup, row, &all.points[row * size]), 1e-12);
    if (row >= kLater) {
      ASSERT_EQ(to_bytes(outcome), to_bytes(later.outcomes[row - kLater])) << "row " << row;
    }
  }
  EXPECT_EQ(later.points,
            std::vector(all.points.end() - std::ssize(later.points), all.points.end()));
}

}  // namespace swarmfit::test
