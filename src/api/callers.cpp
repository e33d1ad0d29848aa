#include "api/callers.hpp"

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/stopwatch.hpp"

namespace swarmfit {
namespace {

// A quick function makes many calls before the history hears of them, which saves its overhead.
constexpr double kMsUntilReplying = 5;

// Call it in a handler.
Reply failure(std::exception_ptr& first) {
  if (!first) first = std::current_exception();
  Reply reply;
  reply.end = Reply::End::failed;
  try {
    throw;
  } catch (const std::exception& error) {
    reply.message = error.what();
  } catch (...) {
    reply.message = "it threw an exception";
  }
  return reply;
}

Reply attempt(const std::function<Reply(const Call&)>& function, const Call& call,
              std::exception_ptr& thrown) {
  const Stopwatch watch;
  Reply reply;
  try {
    reply = function(call);
  } catch (...) {
    reply = failure(thrown);
  }
  reply.number = call.number;
  reply.seconds = watch.milliseconds() / 1e3;
  return reply;
}

class Threads {
 public:
  Threads(std::function<Reply(const Call&)> function, Thrown thrown)
      : function_(std::move(function)), thrown_(std::move(thrown)) {}

  void work(std::span<const Call> wanted, double seconds, std::vector<Reply>& replies) {
    // A thread cannot be ended, so this waits for it.
    if (wanted.empty()) {
      running_.clear();
      return;
    }
    for (const Call& call : wanted) {
      if (running_.contains(call.number)) continue;
      running_[call.number] = std::jthread([this, call] { run(call); });
    }
    std::unique_lock lock(mutex_);
    has_replied_.wait_for(lock, std::chrono::duration<double>(seconds),
                          [&] { return !done_.empty(); });
    auto done = std::exchange(done_, {});
    lock.unlock();
    for (auto& [reply, thrown] : done) {
      running_.erase(reply.number);
      if (!*thrown_) *thrown_ = thrown;
      replies.push_back(std::move(reply));
    }
  }

 private:
  void run(const Call& call) {
    std::exception_ptr thrown;
    Reply reply = attempt(function_, call, thrown);
    const std::scoped_lock lock(mutex_);
    done_.emplace_back(std::move(reply), std::move(thrown));
    has_replied_.notify_one();
  }

  std::function<Reply(const Call&)> function_;
  Thrown thrown_;
  std::mutex mutex_;
  std::condition_variable has_replied_;
  std::vector<std::pair<Reply, std::exception_ptr>> done_;
  std::map<std::int64_t, std::jthread> running_;  // last, so that they end before the rest
};

}  // namespace

Caller function_caller(std::function<Reply(const Call&)> function, int workers, Thrown thrown) {
  if (workers > 1) {
    return std::bind_front(&Threads::work,
                           std::make_shared<Threads>(std::move(function), std::move(thrown)));
  }
  return [function = std::move(function), thrown = std::move(thrown)](
             std::span<const Call> wanted, double /*seconds*/, std::vector<Reply>& replies) {
    double seconds = 0;
    for (const Call& call : wanted) {
      const Reply& reply = replies.emplace_back(attempt(function, call, *thrown));
      seconds += reply.seconds;
      if (reply.end != Reply::End::returned || 1e3 * seconds >= kMsUntilReplying) break;
    }
  };
}

Caller batch_caller(BatchFunction function, Thrown thrown) {
  return [function = std::move(function), thrown = std::move(thrown)](
             std::span<const Call> wanted, double /*seconds*/, std::vector<Reply>& replies) {
    if (wanted.empty()) return;
    std::vector<double> points;
    for (const Call& call : wanted) points.insert(points.end(), call.x.begin(), call.x.end());
    std::vector costs(wanted.size(), std::numeric_limits<double>::quiet_NaN());
    const auto of_all = [&](const Call& /*first*/) {
      function(points, costs);
      return Reply();
    };
    const Reply shared = attempt(std::cref(of_all), wanted[0], *thrown);
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      Reply& reply = replies.emplace_back(shared);
      reply.cost = costs[k];
      reply.number = wanted[k].number;
      reply.seconds /= static_cast<double>(wanted.size());
    }
  };
}

}  // namespace swarmfit
