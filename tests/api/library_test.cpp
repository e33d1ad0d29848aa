// Jobs and trackers, through the shared library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <future>
#include <stdexcept>

#include "bowl.hpp"

namespace swarmfit {
namespace {

Options example_faces() {
  return {.keys = {{"pose.landmarks", "example"},
                   {"pose.camera.width", 640},
                   {"pose.camera.height", 480},
                   {"pose.camera.focal_px", 600.0}}};
}

TEST(Library, ReportsOnlySolutions) {
  double last = 0;
  const Results row = run({.keys = {{"minimize.formula", "a + b"},
                                    {"minimize.parameters.a", {-2, 2}},
                                    {"minimize.parameters.b", {-2, 2}},
                                    {"minimize.constraints", {"a^2 + b^2 == 2", "a <= 1"}}},
                           .progress = [&](const Update& update) {
                             last = update.cost;
                             return true;
                           }});
  EXPECT_NEAR(last, -2, 1e-5);
  EXPECT_NEAR(row.number(0, "cost"), -2, 1e-5);
}

TEST(Library, FindsAFrontOfFormulasAndOfAFunction) {
  Options options{.keys = {{"minimize.objectives.mass", "2*t"},
                           {"minimize.objectives.stiffness.maximize", "t^3"},
                           {"minimize.parameters.t", {1.0, 3.0}},
                           {"minimize.front", 5}}};
  const Results of_formulas = run(options);
  options.keys[1] = {"minimize.objectives.stiffness.maximize", "k"};
  options.function = [](const Call& call) -> Reply { return {{"k", std::pow(call["t"], 3)}}; };
  for (const Results& front : {of_formulas, run(options)}) {
    ASSERT_EQ(front.rows, 5);
    EXPECT_EQ(front.number(0, "mass"), 2);
    EXPECT_EQ(front.number(4, "stiffness"), 27);
  }
}

TEST(Library, RunsAJobFromKeys) {
  const Results poses = run(example_faces());
  ASSERT_EQ(poses.rows, 8);
  EXPECT_EQ(poses.text(7, "status"), "ok");
  EXPECT_EQ(poses.number(7, "focal_px"), 600);
  EXPECT_THROW(std::ignore = poses.number(8, "focal_px"), std::out_of_range);
  EXPECT_THROW(std::ignore = poses.number(0, "status"), std::out_of_range);
}

TEST(Library, MaximizesWithDataInMemory) {
  const std::vector<float> gains{1, -2, 3, 4};
  const Results best = run({.keys = {{"maximize.formula", "gains[0] @ x + shift[1]"},
                                     {"maximize.data.gains", ArrayView(gains.data(), {2, 2})},
                                     {"maximize.data.shift", {5.0, 7.0}},
                                     {"maximize.parameters.x.min", {0.0, 1.0}},
                                     {"maximize.parameters.x.max", 3},
                                     {"maximize.parameters.x.size", 2}}});
  EXPECT_DOUBLE_EQ(best.number(0, "cost"), 8);
  EXPECT_DOUBLE_EQ(maximize([](std::span<const double> x) { return x[0]; }, {{1, 2}}).cost, 2);
}

TEST(Library, FitsArraysInMemory) {
  const std::vector<float> t{0, 1, 2};
  const std::vector<double> y{1, 2, 4, 3, 3, 3};
  const Results fits = run({.keys = {{"fit.formula", "a*exp(b*t)"},
                                     {"fit.data.t", ArrayView(t.data(), {3})},
                                     {"fit.data.y", ArrayView(y.data(), {2, 3})},
                                     {"fit.parameters.a", {0, 10}},
                                     {"fit.parameters.b", {-2, 2}}}});
  EXPECT_NEAR(fits.number(0, "b"), std::log(2), 1e-9);
  EXPECT_NEAR(fits.number(1, "a"), 3, 1e-9);
}

// Each solve also has threads of its own. `make sanitize` runs this under ThreadSanitizer.
// Two curves of 1, 1/2, 1/4, ... and twice that, each convolved with a step.
TEST(Library, AsksMoreOfAFitByFormulaOrFunction) {
  constexpr std::size_t kPoints = 37;
  std::vector<double> y(2 * kPoints);
  for (std::size_t i = 0; i < kPoints; ++i) {
    y[i] = 2 - std::pow(0.5, i);
    y[kPoints + i] = 2 * y[i];
  }
  const auto model = [](auto arguments, std::span<double> values) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double ratio = arguments[2][0];
      values[i] = arguments[1][0] * (1 - std::pow(ratio, arguments[0][i] + 1)) / (1 - ratio);
    }
  };
  for (const bool is_function : {false, true}) {
    Options options{
        .keys = {{"fit.formula", is_function ? "f(x, a, r)" : "convolve(interp(x, x, a*r^x), 1)"},
                 {"fit.data.y", ArrayView(y.data(), {2, kPoints})},
                 {"fit.axis", -1},
                 {"fit.sigma", 0.1},
                 {"fit.shared", "r"},
                 {"fit.constraints", "a*r <= 5"},
                 {"fit.derived.total", "a/(1 - r)"},
                 {"fit.parameters.a", {"0", "max(y)"}},
                 {"fit.parameters.r", {0.1, 0.9}}}};
    if (is_function) options.model = model;
    const Results fits = run(options);
    EXPECT_NEAR(fits.number(1, "total"), 4, 1e-6);
    EXPECT_THAT(fits.shape, testing::ElementsAre(2));
    const FittedCurves curves(fits, options);
    EXPECT_THAT(curves.predict({{"x", {0.0, 1.0}}}).numbers,
                testing::Pointwise(testing::DoubleNear(1e-6), {1.0, 1.5, 2.0, 3.0}));
    EXPECT_NEAR(curves.band().numbers[0], 1.96 * fits.number(0, "a_sd"), 1e-5);
    EXPECT_NEAR(curves.covariance().numbers[3], std::pow(fits.number(0, "r_sd"), 2), 1e-9);
    EXPECT_THAT(curves.residuals().shape, testing::ElementsAre(2, kPoints));
  }
}

TEST(Library, SolvesOnTwoThreadsAtOnce) {
  std::vector<double> y(400 * 12);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = std::exp(-0.1 * static_cast<double>(i % 12));
  const auto solve_all = [&] {
    Options faces = example_faces();
    faces.keys.insert(faces.keys.end(), {{"threads", 2}, {"swarm.particles", 64}});
    const Options formula{.keys = {{"minimize.formula", "sum(x^2 - cos(9*x))"},
                                   {"minimize.parameters.x.min", -5},
                                   {"minimize.parameters.x.max", 5},
                                   {"minimize.parameters.x.size", 16},
                                   {"swarm.particles", 1024},
                                   {"swarm.iterations", 6},
                                   {"swarm.restarts", 2},
                                   {"threads", 2}}};
    const Options curves{.keys = {{"fit.formula", "a*exp(-b*x)"},
                                  {"fit.data.y", ArrayView(y.data(), {400, 12})},
                                  {"fit.sigma", 0.1},
                                  {"fit.parameters.a", {0, 10}},
                                  {"fit.parameters.b", {0, 1}},
                                  {"swarm.restarts", 1},
                                  {"threads", 2}}};
    return std::vector{run(faces).numbers, run(formula).numbers, run(curves).numbers,
                       minimize(bowl, box()).x};
  };
  auto other = std::async(std::launch::async, solve_all);
  const auto own = solve_all();
  EXPECT_EQ(own, other.get());
}

TEST(Library, SolvesAProblemForEachRowOfItsArrays) {
  const std::vector<float> a{1, 2, 3};
  const Results results = run({.keys = {{"maximize.formula", "b - (x - a)^2"},
                                        {"maximize.parameters.x", {-5, 5}},
                                        {"maximize.each.id", {"p", "q", "r"}},
                                        {"maximize.each.a", ArrayView(a.data(), {3})},
                                        {"maximize.each.b", {4, 5, 6}}}});
  ASSERT_EQ(results.rows, 3);
  EXPECT_EQ(results.text(2, "id"), "r");
  EXPECT_NEAR(results.number(2, "x"), 3, 1e-6);
  EXPECT_NEAR(results.number(2, "cost"), 6, 1e-12);
}

TEST(Library, TracksAnObjectThatIsGivenInArrays) {
  const std::vector<double> model{0, 0, 0, 90, 0, 0, 0, 60, 0, 0, 0, 40, 70, 50, 10, 20, 30, 70};
  const std::vector<double> matrix{600, 0, 320, 0, 600, 240, 0, 0, 1};
  Tracker made({.keys = {{"pose.model", ArrayView(model.data(), {6, 3})},
                         {"pose.camera.matrix", ArrayView(matrix.data(), {3, 3})},
                         {"pose.fitted", true}}});
  Tracker tracker = std::move(made);
  EXPECT_EQ(tracker.update({}).text(0, "status"), "too_few_points");
  std::vector<double> pixels;
  for (std::size_t i = 0; i < model.size(); i += 3) {
    pixels.push_back(320 + 600 * (model[i] + 25) / (model[i + 2] + 500));
    pixels.push_back(240 + 600 * model[i + 1] / (model[i + 2] + 500));
  }
  tracker.update(pixels, 1.0, "crate");
  const Results& row = tracker.update(pixels, 1.1, "crate");
  EXPECT_EQ(row.text(0, "person"), "crate");
  EXPECT_EQ(row.number(0, "frame"), 1);
  EXPECT_NEAR(row.number(0, "tx_mm"), 25, 1e-3);
  EXPECT_NEAR(row.number(0, "fitted_y2"), pixels[5], 1e-3);
  EXPECT_THAT([&] { tracker.update(std::span(pixels).first(3)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("an x and a y")));
}

}  // namespace
}  // namespace swarmfit
