#include "runtime/pipeline.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "apps/pose/readers/model_file.hpp"
#include "backends/devices.hpp"
#include "swarmfit/error.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/solving.hpp"
#include "tests/support/stepping.hpp"

namespace swarmfit::test {
namespace {

struct Number {
  int first = 0;

  void serialize(auto& archive) { archive(first); }
};

// A chunk is one number, and so is its row. Some chunks take longer than the ones after them.
class Counting final : public runtime::ChunkedJob<Number> {
 public:
  static constexpr int kChunks = 60;

  explicit Counting(std::function<bool(int)> solves) : solves_(std::move(solves)) {}

  bool read(std::size_t /*most*/, Number& chunk) override {
    most_ahead = std::max(most_ahead, next_ - static_cast<int>(written.size()));
    return (chunk.first = next_++) < kChunks;
  }

  runtime::Piece solve(Number& chunk) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(chunk.first % 7 == 0 ? 3 : 0));
    runtime::Piece piece;
    if (!solves_(chunk.first)) return piece;
    piece = {Table(1), {Status::ok}, {}};
    piece.rows.add_numbers("n")[0] = chunk.first;
    return piece;
  }

  void write(Number& chunk, const runtime::Piece& piece) override {
    EXPECT_EQ(std::this_thread::get_id(), caller_);
    EXPECT_EQ(piece.rows.printed, std::to_string(chunk.first) + '\n');
    written.push_back(chunk.first);
  }

  std::unique_ptr<runtime::Worker<Number>> make_worker(
      const runtime::Context& /*context*/) override {
    return std::make_unique<Counting>(solves_);
  }

  bool run() {
    runtime::Context context;
    context.row_format = RowFormat::csv;
    return runtime::Pipeline<Number>(*this, context, 1, kChunks, {.count = 3}).run(Table());
  }

  static std::vector<int> numbers_below(int end) {
    std::vector<int> numbers(end);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  std::vector<int> written;
  int most_ahead = 0;

 private:
  std::function<bool(int)> solves_;
  std::thread::id caller_ = std::this_thread::get_id();
  int next_ = 0;
};

TEST(Pipeline, WritesPrintedRowsInOrderAndReadsOnlyALittleAhead) {
  Counting job([](int /*chunk*/) { return true; });
  EXPECT_TRUE(job.run());
  EXPECT_EQ(job.written, Counting::numbers_below(Counting::kChunks));
  EXPECT_LT(job.most_ahead, 6);
}

TEST(Pipeline, WritesNothingAfterAChunkThatWasGivenUp) {
  Counting job([](int chunk) { return chunk != 21; });
  EXPECT_FALSE(job.run());
  EXPECT_EQ(job.written, Counting::numbers_below(21));
}

TEST(Pipeline, PassesOnWhatAWorkerThrows) {
  Counting job([](int chunk) { return chunk != 30 ? true : throw MachineError("the GPU failed"); });
  EXPECT_THROW(job.run(), MachineError);
  EXPECT_EQ(job.written, Counting::numbers_below(30));
}

class WithWorkers : public OnEachDevice {
 protected:
  // Enough for workers on that device.
  static std::size_t rows() { return GetParam() == DeviceKind::cuda ? 110'000 : 2'500; }

  void expect_the_rows_of_one_thread(const std::function<Solved()>& run) {
    settings.threads = 1;
    const Solved alone = run();
    settings.threads = 3;
    const Solved shared = run();
    EXPECT_EQ(alone.outcome.rows, rows());
    EXPECT_EQ(alone.outcome.unsolved, 0);
    EXPECT_TRUE(shared.texts == alone.texts);
    EXPECT_TRUE(shared.exact_numbers() == alone.exact_numbers());
    EXPECT_GT(shared.outcome.timing.polish_ms, 0);
  }
};

INSTANTIATE_TEST_SUITE_P(Devices, WithWorkers, testing::Values(DeviceKind::cpu, DeviceKind::cuda),
                         device_name);

TEST_P(WithWorkers, FacesAreThoseOfOneThread) {
  const pose::Model model = pose::readers::built_in_face();
  const pose::Faces faces = pose::generate_scene(model, {.faces = rows(), .noise_px = 1}).faces;
  expect_the_rows_of_one_thread(
      [&] { return solve_faces(faces, model, scene_camera(), settings); });
}

TEST_P(WithWorkers, CurvesAreThoseOfOneThread) {
  Columns curves({"t", "y"});
  for (std::size_t curve = 0; curve < rows(); ++curve) {
    const double tau = 2 + std::sin(curve);
    curves.add_curve(12, [&](int t) {
      return std::vector{1.0 * t, 3 * std::exp(-t / tau) + 0.01 * std::sin(1e3 * tau * t)};
    });
  }
  const fit::FitOptions options =
      fit_of("a*exp(-t/tau)", {ranged("a", 0, 10), ranged("tau", 0.1, 20)});
  settings.swarm.particles = 64;
  expect_the_rows_of_one_thread([&] { return solve_fit(curves, options, settings); });
}

TEST(Workers, AreOnlyForManyShortProblemsWithoutADeadline) {
  Plan plan = make_batch({ObjectiveKind::sphere, 16, 10}, Precision::float64).plan;
  plan.device.kind = DeviceKind::cpu;
  plan.threads = 8;
  plan.iterations = plan.stop.stall = 100;
  const auto workers = [&](std::size_t problems) {
    plan.problem.rows = problems;
    return backends::workers_for(plan, problems, 1).count;
  };
  EXPECT_EQ(workers(1'000'000), 8);
  EXPECT_EQ(workers(8), 0);
  plan.seconds = 1;
  EXPECT_EQ(workers(1'000'000), 0);
  plan.seconds.reset();
  plan.iterations = plan.stop.stall = 100'000'000;
  EXPECT_EQ(workers(1'000'000), 0);
}

}  // namespace
}  // namespace swarmfit::test
