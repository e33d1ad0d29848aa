#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "tests/support/formulas.hpp"

namespace swarmfit::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

SWARMFIT_ON_EACH_DEVICE(Fit);

fit::FitOptions growth() { return fit_of("a*exp(b*x)", {ranged("a", 0, 10), ranged("b", -2, 2)}); }
fit::FitOptions straight_line() {
  return fit_of("m*x + c", {ranged("m", -100, 100), ranged("c", -1e12, 1e12)});
}

TEST_P(Fit, GivesEachCurveItsOwnPointsAndStatus) {
  Columns curves({"X", "y", "error"});
  curves.add_curve({{0, 1, 1}, {1, 2, 1}, {2, 4, 1}});
  curves.add_curve({{0, 3, 1}, {1, kGap, 1}, {2, 6, 1}, {kGap, 9, 1}, {4, 12, 1}, {6, 24, 2}});
  curves.add_curve({{0, 1, 1}, {1, 2, 0}, {2, 4, 1}});
  curves.add_curve({{0, 1, 1}, {1, kGap, 1}});
  fit::FitOptions options = growth();
  options.sigma = {{"error", "sigma"}};
  const Solved solved = solve_fit(curves, options, settings);
  EXPECT_THAT(solved.texts.at("status"), ElementsAre("ok", "ok", "bad_row", "too_few_points"));
  EXPECT_NEAR(solved.number("a", 0), 1, 1e-12);
  EXPECT_NEAR(solved.number("b", 0), std::numbers::ln2, 1e-12);
  EXPECT_NEAR(solved.number("a", 1), 3, 1e-12);
  EXPECT_NEAR(solved.number("b", 1), std::numbers::ln2 / 2, 1e-12);
  EXPECT_TRUE(std::isnan(solved.number("a", 2)));
  EXPECT_EQ(solved.outcome.unsolved, 2);
  EXPECT_THAT(solved.warnings, ElementsAre(HasSubstr("sigma"), HasSubstr("too few")));
}

TEST_P(Fit, HasTheTextbookErrorsOfALineEvenOnTimestamps) {
  constexpr int kPoints = 12;
  Columns curves({"x", "y"});
  // The residuals are orthogonal to the line.
  for (int curve = 0; curve < 20; ++curve) {
    curves.add_curve(kPoints, [](int i) {
      return std::vector{1.7e9 + i, 2.0 * i + ((i + 1) % 4 < 2 ? 1 : -1)};
    });
  }
  const double spread = kPoints * (kPoints * kPoints - 1) / 12.0;
  fit::FitOptions options = straight_line();
  EXPECT_EQ(fit::make_fit_solver(curves, options, settings)->settings().precision,
            Precision::float64);
  const Solved scaled = solve_fit(curves, options, settings);
  EXPECT_EQ(scaled.text("status"), "ok");
  EXPECT_NEAR(scaled.number("m"), 2, 1e-3);
  EXPECT_NEAR(scaled.number("cost"), kPoints, 1e-4);
  EXPECT_NEAR(scaled.number("m_sd"), std::sqrt(kPoints / (kPoints - 2.0) / spread), 1e-5);

  options.sigma = {{"3", "sigma"}};
  EXPECT_NEAR(solve_fit(curves, options, settings).number("m_sd"), 3 / std::sqrt(spread), 1e-5);
}

TEST_P(Fit, SaysWhatToDoubt) {
  Columns curves({"x", "y"});
  curves.add_curve(9, [](int i) { return std::vector{1.0 * i, 6.0 * i + (i % 2) * 0.1}; });
  const auto status = [&](const fit::FitOptions& options) {
    return solve_fit(curves, options, settings).text("status");
  };
  EXPECT_EQ(status(fit_of("a*b*x", {ranged("a", 0, 10), ranged("b", 0, 10)})), "unidentifiable");
  EXPECT_EQ(status(fit_of("a*x", {ranged("a", 0, 10), ranged("unused", 0, 10)})), "unidentifiable");
  EXPECT_EQ(status(fit_of("a*x", {ranged("a", 0, 1)})), "at_bound");
  EXPECT_EQ(status(fit_of("sqrt(-a - x)", {ranged("a", 1, 2)})), "not_finite");
  EXPECT_EQ(status(fit_of("a*x", {ranged("a", 6, 6)})), "ok");
  fit::FitOptions precise = fit_of("a*x^2", {ranged("a", 0, 10)});
  precise.sigma = {{"0.01", "sigma"}};
  EXPECT_EQ(status(precise), "poor_fit");
}

TEST_P(Fit, TakesEveryKindOfParameterAndAFormulaForY) {
  Columns curves({"time (s)", "counts"});
  curves.add_curve(60, [](int i) {
    const double t = 0.1 * i;
    return std::vector{t,
                       std::exp(2 * std::exp(-std::pow(t / 3, 0.5)) * std::cos(4 * t + 6.28) + 1)};
  });
  fit::FitOptions options =
      fit_of("t = `time (s)`; a*exp(-(t/tau)^p)*cos(n*t + phase) + one",
             {ranged("a", 0.1, 10), ranged("tau", 1e-2, 1e3), listed("p", {0.5, 1, 2}),
              ranged("n", 1, 9), ranged("phase", 0, 2 * kPi), ranged("one", 1, 1)});
  options.parameters[0].scale = options.parameters[1].scale = formula::Scale::log;
  options.parameters[3].integer = options.parameters[4].periodic = true;
  options.y = {{"log(counts)", "y"}};
  const Solved solved = solve_fit(curves, options, settings);
  EXPECT_EQ(solved.text("status"), "ok");
  for (const auto& [name, value] :
       {std::pair{"a", 2.0}, {"tau", 3}, {"p", 0.5}, {"n", 4}, {"phase", 6.28}, {"one_sd", 0}}) {
    EXPECT_NEAR(solved.number(name), value, 1e-9) << name;
  }
  EXPECT_TRUE(std::isnan(solved.number("n_sd")));
}

TEST_P(Fit, FindsANarrowPeakAndAFastWave) {
  Columns peak({"x", "y"});
  peak.add_curve(150, [](int i) {
    return std::vector{900.0 + i / 30.0, 1 + std::exp(-square(i - 70.0) / 99)};
  });
  const formula::Parameter height = ranged("a", 0, 100);
  EXPECT_NEAR(solve_fit(peak,
                        fit_of("1 + a*exp(-((x - m)/s)^2)",
                               {height, ranged("m", -5000, 5000), ranged("s", 0.1, 1)}),
                        settings)
                  .number("m"),
              900 + 70 / 30.0, 1e-9);

  Columns wave({"x", "y"});
  wave.add_curve(40, [](int i) {
    return std::vector{std::sqrt(250.0 * i), std::sin(73.1 * std::sqrt(250.0 * i))};
  });
  EXPECT_NEAR(
      solve_fit(wave, fit_of("a*sin(w*x)", {height, ranged("w", 0, 100)}), settings).number("w"),
      73.1, 1e-9);
}

TEST_P(Fit, ShrugsOffOutliersUnderHuberInAnyUnits) {
  for (const double unit : {1e-34, 1e4}) {
    Columns curves({"x", "y"});
    curves.add_curve(40, [&](int i) {
      return std::vector{1.0 * i,
                         unit * (0.001 * i + 0.0001 * std::sin(i * i) + (i % 13 == 12 ? 1e4 : 0))};
    });
    fit::FitOptions options = straight_line();
    options.loss = fit::FitLoss::huber;
    options.parameters[1] = ranged("c", -1e5, 1e5);
    const Solved solved = solve_fit(curves, options, settings);
    EXPECT_NEAR(solved.number("m") / unit, 0.001, 1e-5);
    // Without the outliers, least squares would give 1e-6.
    EXPECT_NEAR(solved.number("m_sd") / unit, 1.2e-6, 0.6e-6);
  }
}

TEST_P(Fit, MaximizesThePoissonLikelihood) {
  Columns curves({"x", "y"});
  curves.add_curve({{1, 0}, {2, 3}, {3, 2}, {4, 7}});
  curves.add_curve({{1, 1}, {2, -3}});
  fit::FitOptions options = fit_of("rate*x", {ranged("rate", -5, 50)});
  options.loss = fit::FitLoss::poisson;
  const Solved solved = solve_fit(curves, options, settings);
  EXPECT_NEAR(solved.number("rate"), 1.2, 1e-5);
  EXPECT_NEAR(solved.number("rate_sd"), std::sqrt(12) / 10, 1e-5);
  EXPECT_NEAR(solved.number("cost"),
              2 * (3 * std::log(3 / 2.4) + 2 * std::log(2 / 3.6) + 7 * std::log(7 / 4.8)), 1e-9);
  EXPECT_EQ(solved.text("status", 1), "bad_row");
}

TEST_P(Fit, UsesAllPointsOfALongCurveAmongShortOnes) {
  Columns curves({"x", "y"});
  const auto y = [](int i, double x) { return 2 * std::exp(-x) + 0.1 * std::sin(1.0 * i * i); };
  constexpr int kLong = 5001;
  for (int curve = 0; curve < 200; ++curve) {
    const int points = curve == 7 ? kLong : 8;
    curves.add_curve(points,
                     [&](int i) { return std::vector{3.0 * i / points, y(i, 3.0 * i / points)}; });
  }
  const Solved solved = solve_fit(curves, growth(), settings);
  double cost = 0;
  double slope = 0;
  for (int i = 0; i < kLong; ++i) {
    const double x = 3.0 * i / kLong;
    const double shape = std::exp(solved.number("b", 7) * x);
    cost += square(solved.number("a", 7) * shape - y(i, x));
    slope += shape * (solved.number("a", 7) * shape - y(i, x));
  }
  EXPECT_NEAR(solved.number("cost", 7), cost, 1e-10 * cost);
  EXPECT_NEAR(slope, 0, 1e-3);
}

TEST_P(Fit, PlacesAStepBetweenThePointsThatItsSearchSaw) {
  Columns curves({"x", "y"});
  curves.add_curve(20000, [](int i) { return std::vector{1.0 * i, i <= 12345 ? 1.0 : 3.0}; });
  settings.swarm.restarts = 1;
  settings.swarm.iterations = 40;
  const Solved solved = solve_fit(
      curves,
      fit_of("if(x < k, a, b)", {ranged("k", 0, 2e4), ranged("a", 0, 9), ranged("b", 0, 9)}),
      settings);
  EXPECT_NEAR(solved.number("k"), 12345.5, 0.5);
  EXPECT_LT(solved.number("cost"), 1e-15);
}

TEST_P(Fit, FindsEverySpotFromBoundsAloneWhateverTheThreads) {
  constexpr int kSpots = 300;
  std::mt19937 random(3);
  const auto within = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  Columns spots({"x", "y", "value"});
  std::vector<double> true_costs(kSpots);
  for (double& true_cost : true_costs) {
    const std::array p{within(100, 500), within(1, 3), within(1, 3), within(0.7, 1.5),
                       within(10, 50)};
    spots.add_curve(25, [&](int i) {
      const double x = i % 5;
      const double y = std::floor(i / 5.0);
      const double noise = within(-15, 15);
      true_cost += square(noise);
      return std::vector{
          x, y,
          p[0] * std::exp(-(square(x - p[1]) + square(y - p[2])) / (2 * square(p[3]))) + p[4] +
              noise};
    });
  }
  const fit::FitOptions options =
      fit_of("a*exp(-((x - x0)^2 + (y - y0)^2)/(2*s^2)) + b",
             {ranged("a", 0, 2000), ranged("x0", 0, 4), ranged("y0", 0, 4), ranged("s", 0.3, 3),
              ranged("b", 0, 200)});
  settings.threads = 1;
  const Solved solved = solve_fit(spots, options, settings);
  EXPECT_THAT(solved.numbers.at("cost"), ::testing::Pointwise(::testing::Le(), true_costs));
  settings.threads = 3;
  EXPECT_EQ(solve_fit(spots, options, settings).exact_numbers(), solved.exact_numbers());
}

TEST_P(Fit, PrintsTheCostOfThePrintedParametersWhenCutOff) {
  Columns curves({"x", "y"});
  curves.add_curve({{0, 1}, {1, 2}, {2, 4}});
  settings.swarm.iterations = 3;
  settings.polish = false;
  for (const Strategy strategy : {Strategy::plain, Strategy::automatic}) {
    settings.swarm.strategy = strategy;
    const Solved solved = solve_fit(curves, growth(), settings);
    double cost = 0;
    for (int x = 0; x < 3; ++x)
      cost += square(solved.number("a") * std::exp(solved.number("b") * x) - (1 << x));
    EXPECT_NEAR(solved.number("cost"), cost, 1e-12);
    EXPECT_GT(cost, 1e-8);
  }
}

TEST(FitJobs, AreRefusedWithTheCause) {
  Columns curves({"time", "counts"});
  curves.add_curve({{0, 1}, {1, 2}});
  const auto refusal = [&](fit::FitOptions options, const char* y = "counts") {
    if (y != nullptr) options.y = {{y, "y"}};
    return refusal_of([&] { fit::make_fit_solver(curves, options, {}); });
  };
  const formula::Parameter a = ranged("a", 0, 1);
  EXPECT_THAT(refusal(fit_of("a*tme", {a})), HasSubstr("did you mean 'time'"));
  EXPECT_THAT(refusal(fit_of("a*time", {a}), nullptr), HasSubstr("fit.y"));
  EXPECT_THAT(refusal(fit_of("a*time", {a}), "counts - a"), HasSubstr("unknown name 'a'"));
  EXPECT_THAT(refusal(fit_of("a*mean(time)", {a})), HasSubstr("one point at a time"));
  EXPECT_THAT(refusal(fit_of("a", {a, ranged("a_sd", 0, 1)})), HasSubstr("a column 'a_sd'"));
  EXPECT_THAT(refusal(fit_of("sum(v)", {vector_of("v", 0, 1, 101)})), HasSubstr("at most 100"));
}

}  // namespace
}  // namespace swarmfit::test
