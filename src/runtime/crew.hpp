// Threads that each take the next chunk from one queue, and solve it with a worker of their own.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include "checkpoint/records.hpp"
#include "problem/results.hpp"

namespace swarmfit::runtime {

using checkpoint::Piece;

template <class Chunk>
class Worker {
 public:
  virtual ~Worker() = default;

  // An interrupt may leave the piece empty.
  virtual Piece solve(Chunk& chunk) = 0;
  // Of all its chunks so far.
  virtual Timing timing() { return {}; }
};

template <class Chunk>
class Crew {
 public:
  // It is called on the worker's thread. The token asks for a stop when the crew is dismissed.
  using Hire = std::function<std::unique_ptr<Worker<Chunk>>(const std::stop_token&)>;

  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { dismiss(); }

  void add(Hire hire) {
    threads_.emplace_back([this, hire = std::move(hire)] { work(hire, stop_.get_token()); });
  }

  // The chunk must outlast the crew. The future passes on what the worker throws.
  std::future<Piece> give(Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({&chunk, {}});
    has_task_.notify_one();
    return queue_.back().piece.get_future();
  }

  // Waits for the chunks in hand, and drops the others. Returns the sum of the workers' timings.
  Timing dismiss() {
    stop_.request_stop();
    threads_.clear();
    return timing_;
  }

 private:
  struct Task {
    Chunk* chunk = nullptr;
    std::promise<Piece> piece;
  };

  bool take(Task& task, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, stop, [this] { return !queue_.empty(); });
    if (stop.stop_requested()) return false;
    task = std::move(queue_.front());
    queue_.pop_front();
    return true;
  }

  void work(const Hire& hire, const std::stop_token& stop) {
    std::unique_ptr<Worker<Chunk>> worker;
    Timing timing;
    for (Task task; take(task, stop);) {
      try {
        if (!worker) worker = hire(stop);
        Piece piece = worker->solve(*task.chunk);
        timing = worker->timing();
        task.piece.set_value(std::move(piece));
      } catch (...) {
        task.piece.set_exception(std::current_exception());
      }
    }
    const std::scoped_lock lock(mutex_);
    timing_.add_phases(timing);
  }

  std::mutex mutex_;
  std::condition_variable_any has_task_;
  std::deque<Task> queue_;
  Timing timing_;
  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

}  // namespace swarmfit::runtime
