// The public interface, through the shared library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <future>
#include <numeric>
#include <stdexcept>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

double bowl(std::span<const double> x) {
  return std::accumulate(x.begin(), x.end(), 0.0,
                         [](double sum, double value) { return sum + (value - 1) * (value - 1); });
}

void bowls(std::span<const double> points, std::span<double> costs) {
  const std::size_t size = points.size() / costs.size();
  for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = bowl(points.subspan(i * size, size));
}

std::vector<Bounds> box() { return {{-5, 5}, {-5, 5}, {0, 9}}; }

std::filesystem::path scratch_file() {
  return std::filesystem::temp_directory_path() / ("swarmfit-library-" + std::to_string(getpid()));
}

Options example_faces() {
  return {.keys = {{"pose.landmarks", "example"},
                   {"pose.camera.width", 640},
                   {"pose.camera.height", 480},
                   {"pose.camera.focal_px", 600.0}}};
}

TEST(Library, MinimizesALambdaAndABatchFunctionAlike) {
  std::int64_t calls = 0;
  const auto counted = [&](std::span<const double> x) {
    ++calls;
    return bowl(x);
  };
  const Minimum found = minimize(counted, box());
  EXPECT_THAT(found.x, Each(DoubleNear(1, 1e-6)));
  EXPECT_EQ(found.cost, bowl(found.x));
  EXPECT_EQ(found.status, "ok");
  EXPECT_EQ(found.evaluations, calls);
  EXPECT_GT(found.timing.at("total_ms"), 0);
  EXPECT_EQ(minimize(bowls, box()).x, found.x);
}

TEST(Library, IsNeverWorseThanAStart) {
  const auto needle = [](std::span<const double> x) {
    return std::min(1.0, 1e9 * std::abs(x[0] - 7));
  };
  for (const int budget : {2, 16, 17, 200}) {
    const Minimum found =
        minimize(needle, {{-10, 10, 7}}, {.keys = {{"stop.evaluations", budget}}});
    EXPECT_EQ(found.cost, 0);
    EXPECT_LE(found.evaluations, budget);
  }
  EXPECT_EQ(Swarm({{-10, 10, 7}}).ask()[0], 7);
  EXPECT_THROW(minimize(needle, {{-10, 10, 11}}), InputError);
}

TEST(Library, SaysWhenNoCostIsFinite) {
  const auto nowhere = [](std::span<const double> x) { return std::log(0 * x[0]); };
  EXPECT_FALSE(minimize(nowhere, box(), {.keys = {{"stop.evaluations", 200}}}).is_found());
  const auto silent = [](std::span<const double>, std::span<double>) {};
  EXPECT_FALSE(minimize(silent, box(), {.keys = {{"stop.evaluations", 200}}}).is_found());
}

TEST(Library, NamesWhatIsWrong) {
  const auto with = [](const Setting& key) {
    return [=] { minimize(bowl, box(), {.keys = {key}}); };
  };
  EXPECT_THAT(with({"swarm.particels", 4}), ThrowsMessage<InputError>(HasSubstr("'particles'")));
  EXPECT_THAT(with({"swarm.particles", 0}), ThrowsMessage<InputError>(HasSubstr("particles = 0")));
  EXPECT_THAT(with({"device", "cuda"}), ThrowsMessage<InputError>(HasSubstr("formula")));
  EXPECT_THAT([] { minimize(bowl, {{1, 0}}); }, ThrowsMessage<InputError>(HasSubstr("x[0]")));
}

TEST(Library, PassesOnAFunctionsException) {
  int left = 500;
  const auto failing = [&](std::span<const double> x) {
    if (--left == 0) throw std::domain_error("no licence");
    return bowl(x);
  };
  EXPECT_THROW(minimize(failing, box()), std::domain_error);
}

TEST(Library, StopsWhenTheCallbackSaysSo) {
  double last = 0;
  const Minimum found = minimize(bowl, box(), {.progress = [&](const Update& update) {
                                   EXPECT_EQ(update.cost, bowl(update.x));
                                   last = update.cost;
                                   return update.iterations < 10;
                                 }});
  EXPECT_TRUE(found.interrupted);
  EXPECT_EQ(found.iterations, 10);
  EXPECT_EQ(found.cost, last);
  EXPECT_TRUE(minimize(bowl, box(), {.is_cancelled = [] { return true; }}).interrupted);
}

TEST(Library, ResumesAFunctionWithoutRepeatingIt) {
  Options options{
      .keys = {{"swarm.strategy", "plain"}, {"swarm.iterations", 20}, {"polish", false}}};
  const Minimum unbroken = minimize(bowl, box(), options);
  options.checkpoint = scratch_file();
  options.progress = [&](const Update& update) {
    EXPECT_THAT([&] { minimize(bowl, box(), options); },
                ThrowsMessage<InputError>(HasSubstr("another run")));
    return update.iterations < 10;
  };
  EXPECT_EQ(minimize(bowl, box(), options).iterations, 10);

  int iterations = 0;
  options.progress = [&](const Update&) { return ++iterations > 0; };
  EXPECT_THAT([&] { minimize(bowl, box(), options); },
              ThrowsMessage<InputError>(HasSubstr("unfinished")));
  options.resume = true;
  EXPECT_THAT([&] { minimize(bowl, {{-5, 5}}, options); },
              ThrowsMessage<InputError>(HasSubstr("bounds is different")));
  const Minimum resumed = minimize(bowl, box(), options);
  std::filesystem::remove(options.checkpoint);
  EXPECT_EQ(iterations, 10);
  EXPECT_EQ(resumed.x, unbroken.x);
  EXPECT_EQ(resumed.evaluations, unbroken.evaluations);
}

TEST(Library, ResumesEveryStageWithoutRepeatingIt) {
  std::int64_t calls = 0;
  const auto ripples = [&](std::span<const double> x) {
    ++calls;
    return bowl(x) + std::abs(std::sin(5 * x[0] * x[1])) - std::cos(7 * x[2]);
  };
  Options options{.keys = {{"stop.evaluations", 1500}}};
  std::vector<Bounds> bounds = box();
  bounds[0].start = 2;
  const Minimum unbroken = minimize(ripples, bounds, options);
  options.checkpoint = scratch_file();
  options.resume = true;
  int steps = 0;
  options.progress = [&](const Update&) { return ++steps % 5 != 0; };
  Minimum found;
  int runs = 0;
  calls = 0;
  do {
    found = minimize(ripples, bounds, options);
  } while (found.interrupted && ++runs < 1000);
  std::filesystem::remove(options.checkpoint);
  EXPECT_EQ(found.x, unbroken.x);
  EXPECT_EQ(found.evaluations, unbroken.evaluations);
  EXPECT_GT(runs, 20);
  EXPECT_EQ(calls, unbroken.evaluations);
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

TEST(Library, AsksForWhatMinimizeWouldEvaluate) {
  Swarm swarm(box(), {{"seed", 4}});
  std::vector<double> costs(1);
  EXPECT_THROW(swarm.tell(costs), InputError);
  const auto step = [&] {
    const std::span<const double> points = swarm.ask();
    costs.resize(points.size() / box().size());
    bowls(points, costs);
    swarm.tell(costs);
  };
  while (!swarm.is_done()) step();
  const Minimum found = minimize(bowl, box(), {.keys = {{"seed", 4}}});
  EXPECT_EQ(swarm.evaluations(), found.evaluations);
  EXPECT_LE(swarm.best_cost(), found.cost);

  step();
  EXPECT_GT(swarm.evaluations(), found.evaluations);
  EXPECT_EQ(swarm.best_cost(), bowl(swarm.best_x()));
  swarm.ask();
  EXPECT_THROW(swarm.tell({}), InputError);
}

TEST(Library, TellsASavedSwarmInAnyOrder) {
  Swarm first(box(), {{"stop.evaluations", 3}});
  const std::span<const double> asked = first.ask(3);
  const std::vector<double> points(asked.begin(), asked.end());
  Swarm second(box(), {{"stop.evaluations", 3}}, first.save());
  for (const std::size_t k : {2, 0, 1}) {
    EXPECT_FALSE(second.is_done());
    const auto point = std::span(points).subspan(3 * k, 3);
    second.tell(std::array{bowl(point)}, point);
  }
  EXPECT_TRUE(second.is_done());
  EXPECT_EQ(second.best_cost(), bowl(second.best_x()));
  EXPECT_THROW(Swarm({{0, 1}}, {}, first.save()), InputError);
}

// `make sanitize` runs this under ThreadSanitizer.
TEST(Library, CallsANamedFunctionOnThreads) {
  Options options{.keys = {{"minimize.parameters.t", {0.1, 9.0}},
                           {"minimize.parameters.alloy.values", {"steel", "titanium"}},
                           {"minimize.formula", "mass"},
                           {"minimize.constraints", "stress <= 2"},
                           {"minimize.batch", 3},
                           {"stop.evaluations", 200}}};
  options.function = [](const Call& call) -> Reply {
    const double density = call.text("alloy") == "steel" ? 8 : 4.5;
    return {{"mass", density * call["t"]}, {"stress", 4 / call["t"]}};
  };
  const Results alone = run(options);
  options.workers = 3;
  const Results best = run(options);
  EXPECT_EQ(best.text(0, "alloy"), "titanium");
  EXPECT_NEAR(best.number(0, "mass"), 9, 1e-5);
  EXPECT_EQ(best.numbers, alone.numbers);
  EXPECT_EQ(best.history().number(199, "call"), 200);

  options.function = [](const Call& call) -> Reply { return call["thickness"]; };
  EXPECT_THAT([&] { run(options); }, ThrowsMessage<InputError>(HasSubstr("called thickness")));
  options.keys.emplace_back("minimize.on_error", "skip");
  EXPECT_EQ(run(options).history().text(0, "status"), "failed");
  options.keys.emplace_back("minimize.timeout", 1);
  EXPECT_THAT([&] { run(options); }, ThrowsMessage<InputError>(HasSubstr("process of its own")));
}

TEST(Library, RoundsTheBoundsThatAreIntegers) {
  const Minimum found = minimize(bowl, {{.min = 1.5, .max = 7, .integer = true}, {-5, 5}},
                                 {.keys = {{"stop.evaluations", 100}}});
  EXPECT_THAT(found.x, testing::ElementsAre(2, DoubleNear(1, 1e-6)));
  EXPECT_EQ(found.status, "at_bound");
}

TEST(Library, ASwarmStartsNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = threads();
  Swarm swarm(box());
  swarm.tell(std::vector<double>(swarm.ask().size() / box().size(), 1));
  EXPECT_LE(threads(), before);
  EXPECT_EQ(swarm.best_cost(), 1);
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
              ThrowsMessage<InputError>(HasSubstr("an x and a y")));
}

}  // namespace
}  // namespace swarmfit
