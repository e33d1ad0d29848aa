// The kernel that searches the rows of a table.
#include "cuda/backend.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/jit/merit_source.hpp"
#include "cuda/rows_backend.hpp"
#include "tests/support/rows.hpp"

namespace swarmfit::test {
namespace {

std::string row_kernel_source(const formula::FormulaProblem& problem, const RowColumns& columns) {
  const each::TableInput input = input_of(columns);
  const each::Setup setup(problem, *each::open_table_columns(input), {}, {});
  return gpu::merit_kernel(setup.merit.problem, Precision::float64).source;
}

TEST(RowKernel, HasTheSameSourceForAnotherTableAndCompilesForTheOldestGpu) {
  const formula::FormulaProblem problem = row_problems().back();
  const std::string source = row_kernel_source(problem, {{"a", {1}}, {"b", {2}}});
  EXPECT_EQ(source, row_kernel_source(problem, {{"a", {3, 4}}, {"b", {5, 6}}, {"c", {7, 8}}}));
  if (!gpu::compiler_obstacle().empty()) GTEST_SKIP() << gpu::compiler_obstacle();
  EXPECT_FALSE(gpu::compile(source, 75).empty());
}

TEST(RowKernel, FollowsTheReferenceWithAnyTeam) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  for (const formula::FormulaProblem& problem : row_problems()) {
    for (const int lanes : {1, 4, 32}) {
      SCOPED_TRACE(problem.formula.text + " with lanes: " + std::to_string(lanes));
      expect_rows_like_reference(problem, [&](const MeritProblem& merit) {
        return gpu::make_row_backend(merit, 0, lanes);
      });
    }
  }
}

// There are more rows than teams, so each team takes several from the queue.
TEST(RowKernel, SolvesEveryRowOfALargeTable) {
  if (!has_gpu()) GTEST_SKIP() << gpu::survey().obstacle;
  constexpr int kRows = 140'000;
  const RowColumns columns{{"a", spread_over(-1, 1, kRows)}};
  Settings settings;
  settings.device.kind = DeviceKind::cuda;
  for (const int size : {2, 13}) {
    const Solved solved =
        solve_rows(problem_of("sum((x - a)^2)", {vector_of("x", -2, 2, size)}), columns, settings);
    const std::vector<double>& found = solved.numbers.at("x[1]");
    for (int row = 0; row < kRows; ++row) ASSERT_NEAR(found[row], columns.at("a")[row], 1e-8);
  }
}

}  // namespace
}  // namespace swarmfit::test
