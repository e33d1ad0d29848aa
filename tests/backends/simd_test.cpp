#include <gtest/gtest.h>

#include "backends/simd/backend.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

using Simd = ::testing::TestWithParam<StepCase>;
INSTANTIATE_TEST_SUITE_P(Sizes, Simd, ::testing::ValuesIn(step_cases()), case_name);

TEST_P(Simd, StepsMatchTheReferenceOnEveryInstructionSet) {
  for (const Precision precision : {Precision::float32, Precision::float64}) {
    const Batch batch = make_batch(GetParam(), precision);
    for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
      const auto backend = backends::simd::make_backend(batch.plan, GetParam().rows, *kernels);
      expect_steps_match_reference(*backend, batch);
      if (precision == Precision::float64 && batch.plan.problem.has_polish()) {
        expect_polish_matches_reference(*backend, batch);
      }
    }
  }
}

TEST_P(Simd, ChunksSlicesAndThreadsChangeNoBit) {
  Batch batch = make_batch(GetParam(), Precision::float32);
  const auto alone = backends::simd::make_backend(batch.plan, GetParam().rows);
  expect_pieces_repeat(*alone, batch);

  batch.plan.threads = 3;
  const auto shared = backends::simd::make_backend(batch.plan, GetParam().rows);
  for (backends::Backend* backend : {alone.get(), shared.get()}) {
    start(*backend, batch, 0, GetParam().rows);
    backend->advance(15);
  }
  for (int row = 0; row < GetParam().rows; ++row) {
    EXPECT_TRUE(alone->states()[row].position == shared->states()[row].position);
    EXPECT_EQ(alone->leader(row), shared->leader(row));
  }
}

}  // namespace
}  // namespace swarmfit::test
