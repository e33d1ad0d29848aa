// Ask and tell. The search is written as a caller of its function, so it runs on a thread of its
// own, where that function hands the points over and waits. Only one of the two threads ever runs.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#include "api/jobs.hpp"

namespace swarmfit {

class __attribute__((visibility("hidden"))) Swarm::Search final : public ResultSink {
 public:
  Search(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys)
      : job_(job_of(std::bind_front(&Search::wait_for_costs, this), {}, bounds, keys)) {
    begin_run();
  }

  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() override {
    if (!thread_.joinable()) return;
    is_abandoned_ = true;
    let_it_run();
  }

  std::span<const double> ask() {
    if (!thread_.joinable()) {
      ++job_.settings.seed;
      begin_run();
    }
    has_asked_ = true;
    return points_;
  }

  void tell(std::span<const double> costs) {
    if (process != getpid())
      throw InputError("tell: this Swarm belongs to the process that made it");
    if (!has_asked_) throw InputError("tell: ask for points first");
    if (costs.size() != costs_.size()) {
      throw InputError(fmt::format("tell: {} costs for {} points", costs.size(), costs_.size()));
    }
    const std::size_t size = points_.size() / costs.size();
    for (std::size_t i = 0; i < costs.size(); ++i) {
      if (!std::isfinite(costs[i]) || costs[i] >= best_cost) continue;
      best_cost = costs[i];
      best_x.assign(points_.data() + i * size, points_.data() + (i + 1) * size);
    }
    evaluations += std::ssize(costs);
    std::ranges::copy(costs, costs_.begin());
    has_asked_ = false;
    let_it_run();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    is_done = is_done || !thread_.joinable();
  }

  const pid_t process = getpid();
  bool is_done = false;
  std::vector<double> best_x;
  double best_cost = infinity<double>();
  std::int64_t evaluations = 0;

 private:
  enum class Turn : std::uint8_t { caller, search, over };
  struct Abandoned : std::exception {};

  // The best is kept as it is told.
  void begin(const Table& /*no_rows*/) override {}
  void write(const Table& /*block*/) override {}

  void begin_run() {
    auto solver = job_.kind->open(job_.settings, {}, nullptr);
    turn_ = Turn::caller;
    thread_ = std::thread([this, solver = std::move(solver)] {
      wait_for_turn();
      try {
        solver->solve(*this, {});
      } catch (...) {
        failure_ = std::current_exception();
      }
      pass_to(Turn::over);
    });
    let_it_run();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void pass_to(Turn turn) {
    const std::scoped_lock lock(mutex_);
    turn_ = turn;
    changed_.notify_one();
  }

  // On the caller's thread: until the search wants costs again, or is over.
  void let_it_run() {
    pass_to(Turn::search);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ != Turn::search; });
    lock.unlock();
    if (turn_ == Turn::over) thread_.join();
  }

  // This and the next are on the search's thread.
  void wait_for_turn() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == Turn::search; });
  }

  void wait_for_costs(std::span<const double> points, std::span<double> costs) {
    points_ = points;
    costs_ = costs;
    pass_to(Turn::caller);
    wait_for_turn();
    if (is_abandoned_) throw Abandoned();
  }

  job::Job job_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Turn turn_ = Turn::caller;
  std::thread thread_;
  std::exception_ptr failure_;
  bool is_abandoned_ = false;
  bool has_asked_ = false;
  std::span<const double> points_;
  std::span<double> costs_;
};

Swarm::Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys)
    : search_(new Search(bounds, keys)) {}

// A forked child would wait for the search's thread for ever.
void Swarm::Release::operator()(Search* search) const {
  if (search->process == getpid()) delete search;
}

std::span<const double> Swarm::ask() { return search_->ask(); }
void Swarm::tell(std::span<const double> costs) { search_->tell(costs); }
bool Swarm::is_done() const { return search_->is_done; }
std::span<const double> Swarm::best_x() const { return search_->best_x; }
double Swarm::best_cost() const { return search_->best_cost; }
std::int64_t Swarm::evaluations() const { return search_->evaluations; }

}  // namespace swarmfit
