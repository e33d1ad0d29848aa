// The search of rows in each instruction set, against the reference.
#include "tests/support/rows.hpp"

#include "backends/simd/rows.hpp"

namespace swarmfit::test {
namespace {

TEST(SimdRows, FollowTheReferenceInEachInstructionSet) {
  for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
    for (const formula::FormulaProblem& problem : row_problems()) {
      SCOPED_TRACE(problem.formula.text + " with " + kernels->name);
      expect_rows_like_reference(problem, [&](const MeritProblem& merit) {
        return backends::simd::make_row_backend(merit, 2, *kernels);
      });
    }
  }
}

}  // namespace
}  // namespace swarmfit::test
