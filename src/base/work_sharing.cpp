#include "base/work_sharing.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

namespace swarmfit::inline base {
namespace {

// A smaller piece takes less time than another core needs to fetch its data.
constexpr double kLeastWorkInAPiece = 1e4;
// An idle thread polls, because a loop may last only microseconds. After this many polls in vain it
// naps between them, and leaves its core to other programs.
constexpr int kEagerPolls = 20000;
constexpr std::chrono::microseconds kNap{50};

// The loop that one thread offers to the others. It fills a cache line, which they all poll.
struct alignas(64) OfferedLoop {
  std::atomic<int> untaken = 0;
  std::atomic<int> finished = 0;
  int pieces = 0;
  std::size_t count = 0;
  const LoopBody* body = nullptr;

  bool do_a_piece() {
    if (untaken.load(std::memory_order_relaxed) <= 0) return false;
    const int left = untaken--;
    if (left <= 0) return false;
    const std::size_t piece = pieces - left;
    (*body)(count* piece / pieces, count * (piece + 1) / pieces);
    ++finished;
    return true;
  }
};

thread_local OfferedLoop* own_loop = nullptr;
thread_local const std::atomic<int>* idle_teammates = nullptr;

}  // namespace

void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  if (threads <= 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  std::vector<OfferedLoop> loops(threads);
  std::atomic<std::size_t> started = 0;
  std::atomic<std::size_t> finished = 0;
  std::atomic<int> idle = 0;
  std::vector<std::exception_ptr> failures(count);
#pragma omp parallel num_threads(threads)
  {
    own_loop = &loops[omp_get_thread_num()];
    idle_teammates = &idle;
    for (std::size_t i = started++; i < count; i = started++, ++finished) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
    own_loop = nullptr;
    ++idle;
    for (int polls = 0; finished < count; ++polls) {
      for (OfferedLoop& loop : loops) {
        while (loop.do_a_piece()) polls = 0;
      }
      if (polls > kEagerPolls) std::this_thread::sleep_for(kNap);
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void share_loop(std::size_t count, double work, const LoopBody& body) {
  const int helpers = own_loop == nullptr ? 0 : idle_teammates->load(std::memory_order_relaxed);
  const auto pieces = static_cast<int>(
      std::min({2.0 * (helpers + 1), work / kLeastWorkInAPiece, static_cast<double>(count)}));
  if (helpers == 0 || pieces < 2) {
    body(0, count);
    return;
  }
  OfferedLoop& loop = *own_loop;
  loop.pieces = pieces;
  loop.count = count;
  loop.body = &body;
  loop.finished = 0;
  loop.untaken = pieces;
  for (int polls = 0; loop.finished < pieces; ++polls) {
    if (!loop.do_a_piece() && polls > kEagerPolls) std::this_thread::yield();
  }
}

}  // namespace swarmfit::inline base
