// A caller's own function, and ask and tell, through the shared library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "bowl.hpp"

namespace swarmfit {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;

void bowls(std::span<const double> points, std::span<double> costs) {
  const std::size_t size = points.size() / costs.size();
  for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = bowl(points.subspan(i * size, size));
}

std::filesystem::path scratch_file() {
  return std::filesystem::temp_directory_path() / ("swarmfit-library-" + std::to_string(getpid()));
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

}  // namespace
}  // namespace swarmfit
