// Uses every released name of the C++ interface, as a program that was written for it would.
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <fstream>
#include <swarmfit/error.hpp>
#include <swarmfit/swarmfit.hpp>
#include <type_traits>

#if !__has_include(<swarmfit/portable.cuh>) || !defined(SWARMFIT_PUBLIC)
#error "a released header or macro is gone"
#endif

namespace {

using Point = std::span<const double>;
using Texts = std::vector<std::string>;

static_assert(std::is_base_of_v<std::runtime_error, swarmfit::InputError>);
static_assert(std::is_base_of_v<std::runtime_error, swarmfit::MachineError>);
static_assert(std::is_base_of_v<swarmfit::RunInfo, swarmfit::Results>);
static_assert(std::is_base_of_v<swarmfit::RunInfo, swarmfit::Minimum>);
static_assert(std::is_nothrow_move_constructible_v<swarmfit::Swarm>);

double bowl(Point x) { return (x[0] - 1) * (x[0] - 1) + (x[1] + 2) * (x[1] + 2); }

void bowls(Point points, std::span<double> costs) {
  for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = bowl(points.subspan(2 * i, 2));
}

std::vector<swarmfit::Bounds> box() { return {{-5, 5}, {.min = -5, .max = 5, .start = 0}}; }

std::filesystem::path scratch_file(const std::string& extension) {
  return testing::TempDir() + "released_" + std::to_string(getpid()) + extension;
}

TEST(Released, Version) { EXPECT_NE(swarmfit::version().find('.'), std::string::npos); }

TEST(Released, AggregatesKeepTheOrderOfTheirMembers) {
  const swarmfit::Bounds bounds{1, 3, 2};
  EXPECT_TRUE(bounds.min == 1 && bounds.max == 3 && bounds.start == 2);
  const std::array x{7.0};
  const swarmfit::Update update{0.5, 2, 3, 4, x};
  EXPECT_TRUE(update.share_done == 0.5 && update.iterations == 2 && update.evaluations == 3);
  EXPECT_TRUE(update.cost == 4 && update.x[0] == 7);
  const swarmfit::Options options{{{"seed", 1}}, {}, [] { return true; }, {}, "file", true};
  EXPECT_TRUE(options.keys.size() == 1 && !options.progress && options.is_cancelled());
  EXPECT_TRUE(!options.warn && options.checkpoint == "file" && options.resume);
}

TEST(Released, SettingsAndArrays) {
  const auto text = [](const swarmfit::Setting& setting) {
    const swarmfit::Setting::Value& value = setting.value;
    return setting.key + '=' + std::get<std::string>(value);
  };
  EXPECT_EQ(text({"a", "b"}) + text({"c", std::string("d")}), "a=bc=d");
  EXPECT_EQ(text({"a", true}) + text({"b", 7U}) + text({"c", 0.5}), "a=trueb=7c=0.5");
  for (const swarmfit::Setting& list :
       {swarmfit::Setting("k", {1, 2.5}), swarmfit::Setting("k", {"1", "2.5"}),
        swarmfit::Setting("k", Texts{"1", "2.5"})}) {
    EXPECT_TRUE(std::get<Texts>(list.value) == (Texts{"1", "2.5"}));
  }

  const std::array<float, 2> floats{};
  const swarmfit::Setting setting("k", swarmfit::ArrayView(floats.data(), {2, 1}));
  const auto& view = std::get<swarmfit::ArrayView>(setting.value);
  EXPECT_TRUE(view.data == floats.data() && view.shape.at(0) == 2 && view.type == "<f4");
}

TEST(Released, MinimizeTakesEveryFormOfAFunction) {
  const swarmfit::Function::OfBatch of_batch = bowls;
  const swarmfit::Function::OnGpu on_gpu = [](double*, std::size_t, std::size_t, void*) {};
  for (const swarmfit::Function& function :
       {swarmfit::Function(bowl), swarmfit::Function(of_batch), swarmfit::Function(bowl, on_gpu)}) {
    const swarmfit::Minimum found = swarmfit::minimize(
        function, box(), {.keys = {{"device", "reference"}, {"stop.evaluations", 500}}});
    EXPECT_TRUE(found.is_found() && found.status == "ok" && !found.stop.empty());
    EXPECT_NEAR(found.x.at(1), -2, 1e-4);
    EXPECT_EQ(found.cost, bowl(found.x));
    EXPECT_TRUE(found.iterations >= 0 && found.evaluations > 0 && found.evaluations <= 500);
    EXPECT_TRUE(found.agreeing >= 1 && found.searches >= found.agreeing);
    EXPECT_TRUE(found.device == "reference" && !found.interrupted);
    EXPECT_GT(found.timing.at("total_ms"), 0);
  }
}

TEST(Released, OptionsByName) {
  const std::filesystem::path file = scratch_file(".ckpt");
  Texts warnings;
  double cost = NAN;
  const swarmfit::Minimum found = swarmfit::minimize(
      bowl, box(),
      {.keys = {{"seed", 2}},
       .progress = [&](const swarmfit::Update& now) { return std::isnan(cost = now.cost); },
       .is_cancelled = [] { return false; },
       .warn = [&](const std::string& warning) { warnings.push_back(warning); },
       .checkpoint = file,
       .resume = true});
  EXPECT_TRUE(found.interrupted);
  EXPECT_LE(found.cost, cost);
  EXPECT_FALSE(warnings.empty()) << "the checkpoint did not exist yet";
  EXPECT_TRUE(std::filesystem::remove(file));
}

TEST(Released, AskAndTell) {
  swarmfit::Swarm swarm(box(), {{"stop.evaluations", 500}});
  std::int64_t told = 0;
  while (!swarm.is_done()) {
    const Point points = swarm.ask();
    std::vector<double> costs(points.size() / 2);
    bowls(points, costs);
    swarm.tell(costs);
    told += std::ssize(costs);
  }
  EXPECT_LT(swarm.best_cost(), 1e-8);
  EXPECT_EQ(swarm.best_cost(), bowl(swarm.best_x()));
  EXPECT_EQ(swarm.evaluations(), told);
  EXPECT_TRUE(swarmfit::Swarm(box()).best_x().empty());
}

TEST(Released, RunAndItsResults) {
  const std::array t{1.0, 2.0, 3.0};
  const std::array<std::int32_t, 6> y{2, 4, 6, 3, 6, 9};
  const swarmfit::Results fits =
      swarmfit::run({.keys = {{"fit.data.t", swarmfit::ArrayView(t.data(), {3})},
                              {"fit.data.y", swarmfit::ArrayView(y.data(), {2, 3}, "<i4")},
                              {"fit.formula", "a*t"},
                              {"fit.parameters.a", {0, 10}}}});
  ASSERT_EQ(fits.rows, 2U);
  EXPECT_NEAR(fits.number(1, "a"), 3, 1e-6);
  EXPECT_EQ(fits.text(1, "status"), "ok");
  EXPECT_THROW(static_cast<void>(fits.number(2, "a")), std::out_of_range);

  // The cells lie row after row, the texts apart from the numbers.
  EXPECT_TRUE(fits.columns.at(1) == "status" && fits.is_text.at(1));
  EXPECT_TRUE(fits.columns.at(3) == "a" && !fits.is_text.at(3));
  EXPECT_EQ(fits.texts.at(fits.texts.size() / 2), fits.text(1, "id"));
  EXPECT_EQ(fits.numbers.at(fits.numbers.size() / 2 + 1), fits.number(1, "a"));
}

TEST(Released, RunFileAndTheErrors) {
  const std::filesystem::path job = scratch_file(".yaml");
  std::ofstream(job) << "minimize: {function: rosenbrock, dimensions: 2}\nswarm: {restarts: 2}\n";
  EXPECT_NEAR(swarmfit::run_file(job).number(0, "x[1]"), 1, 1e-3);
  EXPECT_THROW(swarmfit::run_file(job, {.keys = {{"seed", "many"}}}), swarmfit::InputError);
  EXPECT_THROW(swarmfit::run_file(job, {.keys = {{"device", "cuda:999"}}}), swarmfit::MachineError);
  EXPECT_THROW(swarmfit::minimize(bowl, {{1, 0}}), swarmfit::InputError);
  EXPECT_STREQ(swarmfit::InputError("cause").what(), swarmfit::MachineError("cause").what());
  std::filesystem::remove(job);
}

}  // namespace
