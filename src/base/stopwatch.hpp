// Timing on the host's steady clock.
#pragma once

#include <chrono>

namespace swarmfit::inline base {

class Stopwatch {
 public:
  [[nodiscard]] double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// Times a scope, and adds the result to a total.
class HostPhase {
 public:
  explicit HostPhase(double& total_ms) : total_ms_(total_ms) {}
  HostPhase(const HostPhase&) = delete;
  HostPhase& operator=(const HostPhase&) = delete;
  ~HostPhase() { total_ms_ += watch_.milliseconds(); }

 private:
  double& total_ms_;
  Stopwatch watch_;
};

}  // namespace swarmfit::inline base
