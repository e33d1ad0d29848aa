// Loops, functions, data and look-ups, each against the same formula written out by hand.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <random>
#include <utility>

#include "formula/space.hpp"
#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

using TextPairs = std::initializer_list<std::pair<const char*, const char*>>;

formula::FormulaProblem loop_problem(const std::string& text,
                                     const std::vector<std::string>& constraints = {}) {
  formula::FormulaProblem problem =
      problem_of(text,
                 {ranged("t", 0.5, 2), vector_of("x", 0.5, 2, 6), vector_of("q", 0.5, 2, 3),
                  vector_of("k", 0, 2, 2), vector_of("fixed", 2, 2, 3), vector_of("m", 0, 0, 3)},
                 constraints);
  problem.parameters[3].integer = true;
  problem.parameters[5].min = {0.5, 7, 1};
  problem.parameters[5].max = {2, 7, 2};
  problem.data = {{"A", "A", {2, 3}, {1, 2, 3, 4, 5, 6}},
                  {"price", "price", {3}, {10, 30, 20}},
                  {"edges", "edges", {2, 2}, {0, 5, 3, 1}},
                  {"n", "n", {}, {3}}};
  return problem;
}

std::unique_ptr<Objective> loop_objective(const std::string& text,
                                          const std::vector<std::string>& constraints = {}) {
  return minimization::make_formula_objective(loop_problem(text, constraints), Precision::float64);
}

// The cost, the constraints and the gradient of their sum, at some seeded points.
std::vector<double> readings_of(const Objective& objective) {
  std::mt19937 random(1);  // NOLINT(cert-msc*)
  std::vector<double> all;
  for (int point = 0; point < 6; ++point) {
    std::vector<double> x;
    x.reserve(objective.axes.size());
    for (const Axis& axis : objective.axes) {
      x.push_back(std::uniform_real_distribution(axis.lower, axis.upper)(random));
    }
    std::vector<double> values(objective.constraints.size());
    all.push_back(objective.evaluate(x, values));
    std::ranges::sort(values);
    std::vector<double> gradient(x.size());
    objective.differentiate(x, std::vector(1 + values.size(), 1.0), gradient);
    all.insert(all.end(), values.begin(), values.end());
    all.insert(all.end(), gradient.begin(), gradient.end());
  }
  return all;
}

void expect_alike(TextPairs pairs) {
  for (const auto& [text, plain] : pairs) {
    SCOPED_TRACE(text);
    EXPECT_THAT(
        readings_of(*loop_objective(text)),
        ::testing::Pointwise(::testing::DoubleNear(1e-10), readings_of(*loop_objective(plain))));
  }
}

TEST(Loops, GiveWhatIsWrittenOut) {
  expect_alike({
      {"sum(q[i]/q[j] for i in range(3) for j in range(i))", "q[1]/q[0] + q[2]/q[0] + q[2]/q[1]"},
      {"prod(x[i] + i for i in range(5, 0, -2))", "(x[5] + 5)*(x[3] + 3)*(x[1] + 1)"},
      {"mean(v^2 for v in q) + min(v*t for v in x) + max(-v for v in q)",
       "mean(q^2) + min(x*t) + max(-q)"},
      {"sum(x[i + 1]/(i*t) for i in range(6) if i > 0 if i < 3)", "x[2]/t + x[3]/(2*t)"},
      {"sum(q[i + 1]*q[j] for i in range(3) for j in range(i + 1, 3))",
       "q[1]*(q[1] + q[2]) + q[2]^2"},
      {"sum(q[i - 1]*i for i in range(3))", "q[0] + 2*q[1]"},
      {"sum(t for i in range(0)) + prod(t for i in range(0))*t + sum(t for i in range(4))", "5*t"},
      {"sum(q[i]*prod(x[j] for j in range(i)) for i in range(3))",
       "q[0] + q[1]*x[0] + q[2]*x[0]*x[1]"},
      {"sum(sum(q[:i])^2 for i in range(4))", "q[0]^2 + (q[0] + q[1])^2 + sum(q)^2"},
      {"sum(mean(q[:i]*x[:i]) + len(x[i:]) for i in [1, 2])", "1.5*q[0]*x[0] + q[1]*x[1]/2 + 9"},
      {"sum(norm(x[3*i:3*i + 3] - q) for i in range(2))", "norm(x[:3] - q) + norm(x[3:] - q)"},
      {"sum(norm(x[:i] - q) for i in [3, 1])", "norm(x[:3] - q) + norm(x[0] - q)"},
      {"sum(max(x*v) for v in q)", "max(x)*sum(q)"},
      {"norm(sum(x*v^2 for v in q))", "norm(x)*sum(q^2)"},
      {"norm(mean([v, v*t] for v in q))", "mean(q)*sqrt(1 + t^2)"},
      {"u = sin(q)*t; sum(u[i]*u[j] for i in range(3) for j in range(i))",
       "u = sin(q)*t; u[0]*u[1] + u[0]*u[2] + u[1]*u[2]"},
      {"z = [0, q, t]; sum((z[i + 1] - z[i])^2 for i in range(4))",
       "q[0]^2 + sum((q[1:] - q[:-1])^2) + (t - q[2])^2"},
      {"z = [t, 2, t^2]; sum(z[i]*q[2 - i] for i in range(3))", "t*q[2] + 2*q[1] + t^2*q[0]"},
      {"sum([[q[i], i] for i in range(3)]*x)", "dot(q, x[::2]) + x[3] + 2*x[5]"},
      {"sum(norm([q[:i], t]) for i in range(2))", "t + hypot(q[0], t)"},
      {"norm(x[i] for i in range(0, 6, 2))", "norm(x[::2])"},
      {"sum(fixed[i]*m[i]*range(9)[i] for i in range(n))", "14 + 4*m[2]"},
      {"sum(sin(t*range(20)))", "sin(9.5*t)*sin(10*t)/sin(t/2)"},
      {"for = 2; in = t; if = q; axis = 1; sum(if[i]*in + axis for i in range(for) if if(i, 1, 0))",
       "q[1]*t + 1"},
  });
}

TEST(Functions, GiveWhatIsWrittenOut) {
  expect_alike({
      {"f(t, x) = t - x^2; f(x[0], t)", "x[0] - t^2"},
      {"f(v) = sum(v[i]^i for i in range(len(v)))\ng(v) = f(v)*t\ng(q[:2])", "(1 + q[1])*t"},
      {"f(v, c) = sum(v[j]*c for j in range(2)); sum(f(x[i:], i) for i in range(3))",
       "x[1] + x[2] + 2*(x[2] + x[3])"},
      {"f(v) = abs(v); abs(v) = f(v) + 1; abs(-t)", "t + 1"},
  });
}

TEST(Data, WorkAsInNumPy) {
  expect_alike({
      {"A[1, -1]*t + A[0] @ q + A[:, 1] @ x[:2]", "6*t + dot([1, 2, 3], q) + 2*x[0] + 5*x[1]"},
      {"x[:2] @ A @ q + (A @ q)[1]", "(x[0]*A[0] + x[1]*A[1]) @ q + dot([4, 5, 6], q)"},
      {"((A*q) @ A.T)[1, 0]", "dot([4, 10, 18], q)"},
      {"sum(A*q, axis=0) @ x[:3] + mean(A*q, axis=-1)[1]", "sum(q*([5, 7, 9]*x[:3] + A[1]/3))"},
      {"sum(max(A - 3*q, axis=1)) + len(A)", "max(A[0] - 3*q) + max(A[1] - 3*q) + 2"},
      {"sum(norm(A[i, :] - q) for i in range(2))", "sum(norm(A - q, axis=1))"},
      {"sum(sum(A*v, axis=0) @ q for v in x)", "sum(x)*dot([5, 7, 9], q)"},
      {"sum(x[edges[e, 0]]/x[edges[e, 1]] for e in range(len(edges)))", "x[0]/x[5] + x[3]/x[1]"},
      {"sum(x[a]/x[b] for a, b in edges) + sum(x[edges[:, 0]])",
       "x[0]/x[5] + x[3]/x[1] + x[0] + x[3]"},
      {"t^n", "t*t*t"},
      {"price[k[0]]*t", "if(k[0] == 0, 10, if(k[0] == 1, 30, 20))*t"},
      {"sum(A[i, k[i]] for i in range(2)) + sum(price[2 - k])",
       "5 + sum(k) + sum(if(k == 2, 10, if(k == 1, 30, 20)))"},
      {"q[k[1]] + A[min(k[0], 1)] @ q", "sum((range(3) == k[1])*q) + (A[0] + 3*(k[0] > 0)) @ q"},
  });
}

TEST(Loops, MakeFamiliesOfConstraints) {
  const auto family =
      loop_objective("gap(a, b) = a - b; t",
                     {"gap(q[i], q[j]) <= t for j in range(3) for i in range(j)",
                      "0 <= x[3*i:3*i + 2] <= i for i in range(2)", "t < 0 for i in range(0)"});
  const auto plain = loop_objective(
      "t", {"q[0] - q[1:] <= t", "q[1] - q[2] <= t", "0 <= x[:2] <= 0", "0 <= x[3:5] <= 1"});
  EXPECT_THAT(readings_of(*family),
              ::testing::Pointwise(::testing::DoubleNear(1e-12), readings_of(*plain)));
}

TEST(Loops, AreNotWrittenOut) {
  const auto nodes_for = [](int atoms) {
    formula::Graph graph;
    formula::Scope scope(graph);
    formula::Space({vector_of("x", 0, 1, atoms), vector_of("w", 2, 2, atoms)}, Table())
        .define(graph, scope);
    const formula::Expr cost =
        scope.number({"z = [0, sin(x) + range(len(x)), 0]\n"
                      "sum(w[i]*(z[i] - z[j])^2 for i in range(len(x)) for j in range(i))",
                      "formula"});
    return graph.sources({&cost.id, 1}).size();
  };
  EXPECT_EQ(nodes_for(20), nodes_for(200));
}

TEST(Loops, NameTheCause) {
  for (const auto& [text, cause] :
       TextPairs{{"sum(x[i + j] for i in range(5) for j in range(i))",
                  "no element 6: they run from 0 to 5 (with i = 4, j = 2)"},
                 {"sum(min(x[:i]) for i in range(3))", "no mean, min or max (with i = 0)"},
                 {"sum(sum(x[:i]*q) for i in range(2, 4))", "2 and 3 (with i = 2)"},
                 {"sum(x[:i] for i in range(3))", "differ in size"},
                 {"sum(v for v in x if v > 1)", "no parameter or column changes"},
                 {"sum(i for i in 3)", "runs over a vector"},
                 {"x[i] for i in range(3)", "needs brackets"},
                 {"sum(t for i range(3))", "a loop is written as"},
                 {"sum(i for i in range(3)) + i", "unknown name 'i'"},
                 {"sum(t for i in range(3000) for j in range(3000))", "the limit is 5000000"},
                 {"f(s) = s*f(s); f(t)", "f calls itself"},
                 {"f(s) = g(s); g(s) = f(s); f(t)", "g is defined later"},
                 {"f(s) = i; sum(f(1) for i in range(2))", "unknown name 'i'"},
                 {"f(s) = s; f(t, t)", "takes 1 argument"},
                 {"f(s, s) = s; t", "comes twice"},
                 {"f(s) = s", "result must follow"},
                 {"t(s) = s; 1", "already has a meaning"},
                 {"A[2, 0]", "no row 2"},
                 {"x[0, 0]", "takes one index"},
                 {"sum(A @ x)", "2 by 3 and 6"},
                 {"sum(A + x)", "2 by 3 and 6"},
                 {"sum(A, axis=2)", "axes 0 and 1"},
                 {"price[k[0] + 1]", "from 1 to 3"},
                 {"price[t]", "integer: true"}}) {
    EXPECT_THAT(refusal_of([text = text] { loop_objective(text); }), ::testing::HasSubstr(cause))
        << text;
  }
}

TEST(Functions, CannotGrowWithoutLimit) {
  std::string doubling = "f0(s) = s\n";
  std::string chain = doubling;
  for (int i = 1; i < 300; ++i) {
    if (i < 60) doubling += fmt::format("f{0}(s) = f{1}(f{1}(s))\n", i, i - 1);
    chain += fmt::format("f{}(s) = f{}(s)\n", i, i - 1);
  }
  EXPECT_THAT(refusal_of([&] { loop_objective(doubling + "f59(t)"); }),
              ::testing::HasSubstr("2000000 operations"));
  EXPECT_THAT(refusal_of([&] { loop_objective(chain + "f299(t)"); }),
              ::testing::HasSubstr("200 levels"));
}

}  // namespace
}  // namespace swarmfit::test
