#include "search/swarm_batch.hpp"

#include <algorithm>

#include "backends/devices.hpp"

namespace swarmfit::search {
namespace {

// The first slice is a guess, and a device may be far slower than that. So it is cautious, and each
// slice is only so much longer than the one before.
constexpr double kCaution = 10;
constexpr double kMostGrowth = 16;
constexpr double kMostIterationsPerMs = 1e4;
constexpr double kMostFirstIterationsPerMs = 40;

Plan with_interrupt(Plan plan, const runtime::Observer& observer) {
  plan.interrupt = observer.interrupt;
  return plan;
}

}  // namespace

SwarmBatch::SwarmBatch(Plan plan, const runtime::Observer& observer, std::size_t most_rows)
    : plan_(with_interrupt(std::move(plan), observer)),
      budget_(plan_),
      backend_(backends::make_backend(plan_, most_rows)),
      setup_ms_(budget_.elapsed_ms()) {
  const double work = plan_.iteration_work() * static_cast<double>(backend_->capacity());
  const double guess = backends::work_per_second(plan_) / 1e3 / kCaution / work;
  iterations_per_ms_ =
      plan_.problem.is_black_box() ? 0 : std::min(guess, kMostFirstIterationsPerMs);
}

void SwarmBatch::start(std::span<const Stream> streams, std::span<const int> limits) {
  streams_.assign(streams.begin(), streams.end());
  backend_->load(streams);
  backend_->start(limits);
  progress_.clear();
  longest_ = std::ranges::max(limits);
  done_ = 0;
  if (!expected_.empty()) restore_expected();
}

void SwarmBatch::restore_expected() {
  const auto is_expected = [&](Stream own) { return expected_.contains({own.seed, own.row}); };
  if (std::ranges::none_of(streams_, is_expected)) return;
  std::vector<backends::SwarmState> states = backend_->states();
  std::vector<Progress<double>> progress = backend_->progress();
  for (std::size_t i = 0; i < streams_.size(); ++i) {
    auto saved = expected_.extract({streams_[i].seed, streams_[i].row});
    if (saved.empty()) continue;
    states[i] = std::move(saved.mapped().state);
    progress[i] = saved.mapped().progress;
  }
  backend_->restore(states, progress);
}

void SwarmBatch::advance(double slice_ms) {
  if (longest_ <= 0 || budget_.outside_stop() != Stop::running) return;
  const double wanted = iterations_per_ms_ * std::min(slice_ms, budget_.ms_left());
  const auto iterations = static_cast<int>(std::max(std::min(wanted, longest_ - done_), 1.0));
  const Stopwatch watch;
  backend_->advance(iterations);
  done_ += iterations;
  progress_.clear();
  // A slice in which the swarms ended says little about the time of an iteration.
  if (slice_ms == 0 || !is_running()) return;
  iterations_per_ms_ = std::min(iterations / std::max(watch.milliseconds(), slice_ms / kMostGrowth),
                                kMostIterationsPerMs);
}

const std::vector<Progress<double>>& SwarmBatch::progress() {
  if (progress_.empty()) progress_ = backend_->progress();
  return progress_;
}

bool SwarmBatch::is_running() {
  return std::ranges::any_of(progress(), &Progress<double>::running) &&
         budget_.outside_stop() == Stop::running;
}

void SwarmBatch::finish() {
  const int longest = std::ranges::max(progress(), {}, &Progress<double>::iteration).iteration;
  row_iterations_ += std::max(longest, 1) * static_cast<double>(streams_.size());
  streams_.clear();
}

std::vector<checkpoint::Flight> SwarmBatch::flights() {
  std::vector<checkpoint::Flight> flights;
  if (!streams_.empty()) {
    std::vector<backends::SwarmState> states = backend_->states();
    for (std::size_t i = 0; i < streams_.size(); ++i) {
      if (progress()[i].limit < 0) continue;
      flights.push_back({streams_[i], std::move(states[i]), progress()[i]});
    }
  }
  for (const auto& [draws, flight] : expected_) flights.push_back(flight);
  return flights;
}

void SwarmBatch::expect(std::vector<checkpoint::Flight> flights) {
  expected_.clear();
  for (checkpoint::Flight& flight : flights) {
    expected_[{flight.stream.seed, flight.stream.row}] = std::move(flight);
  }
}

Outcome SwarmBatch::outcome(std::size_t problems) {
  Timing timing = backend_->timing();
  timing.setup_ms = setup_ms_;
  timing.total_ms = budget_.elapsed_ms();
  if (row_iterations_ > 0) {
    timing.per_iteration_us =
        1e3 * timing.search_ms * static_cast<double>(problems) / row_iterations_;
  }
  return {.timing = timing, .device = backend_->name(), .interrupted = plan_.interrupted()};
}

}  // namespace swarmfit::search
