#include "backends/simd/assembled.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "backends/simd/backend.hpp"

namespace swarmfit::test {
namespace {

using formula::Expr;

// Each lane takes the `numbers` from another place.
void expect_as_interpreted(const std::vector<Expr>& results, const std::vector<double>& numbers) {
  std::vector<formula::Output> outputs;
  outputs.reserve(results.size());
  for (const Expr result : results)
    outputs.push_back({result.id, static_cast<int>(outputs.size())});
  const formula::Bytecode bytecode(formula::Program(*results[0].graph, outputs));
  for (const backends::simd::Kernels* kernels : backends::simd::available_kernels()) {
    const int lanes = kernels->float64(ObjectiveKind::formula).lanes;
    std::vector<double> point(numbers.size() * lanes);
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = numbers[(i / lanes + i % lanes) % numbers.size()];
    }
    const auto run = [&](const formula::Code& code) {
      std::vector<double> out(results.size() * lanes);
      kernels->formula_costs(code, {point.data(), lanes, nullptr, nullptr}, out.data());
      return out;
    };
    const backends::simd::Assembled assembled(bytecode, *kernels);
    EXPECT_EQ(assembled.code().routines != nullptr, lanes >= 4) << kernels->name;
    const std::vector<double> found = run(assembled.code());
    EXPECT_THAT(found, testing::Pointwise(testing::NanSensitiveDoubleEq(), run(bytecode.code())))
        << kernels->name;
  }
}

TEST(Assembled, EachOperationAgreesEvenOnNumbersThatAreNotFinite) {
  const std::vector<double> numbers{
      0, 1.5, -3, infinity<double>(), -infinity<double>(), not_a_number()};
  formula::Graph graph;
  std::vector<Expr> results;
  for (int i = 0; i < std::ssize(numbers); ++i) {
    const Expr a = graph.load(Op::coordinate, i);
    for (const Op op : {Op::negate, Op::abs, Op::sqrt, Op::or_zero})
      results.push_back(apply(op, a));
    for (int k = 0; k < std::ssize(numbers); ++k) {
      const Expr b = graph.load(Op::coordinate, k);
      results.insert(results.end(), {a + b, a - b, a * b, a / b, apply(Op::min, a, b),
                                     apply(Op::max, a, b), apply(Op::or_zero, (a + 2) * b),
                                     (a + 3) * b + a, (a + 4) * b - a, a - (a + 5) * b});
    }
  }
  expect_as_interpreted(results, numbers);
}

// Far more values are alive than a CPU has registers, and the interpreter's sines divide the runs.
TEST(Assembled, LongRandomProgramsAgree) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    formula::Graph graph;
    std::vector<Expr> values{graph.load(Op::coordinate, 0), graph.load(Op::coordinate, 1),
                             graph.load(Op::coordinate, 2)};
    const auto any = [&] {
      return values[values.size() - 1 -
                    random() % std::min<std::size_t>(values.size(), 4 + 4 * seed)];
    };
    std::vector<Expr> results;
    for (int step = 0; step < 1000; ++step) {
      const Expr a = any();
      const Expr b = any();
      const std::array choices{a * 0.5 + b * 0.25, 0.3 - a * b, a * a - b * 0.125,
                               apply(Op::max, a, -b), b / (a * a + 1)};
      values.push_back(step % 7 == 0 && seed % 2 == 0
                           ? apply(Op::sin, a)
                           : apply(Op::min, choices.at(random() % choices.size()), like(a, 1)));
      if (step % 25 == 0) results.push_back(values.back());
    }
    expect_as_interpreted(results, {0.3, -0.7, 0.55});
  }
}

}  // namespace
}  // namespace swarmfit::test
