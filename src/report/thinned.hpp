// Keeps a bounded sample of a long sequence, for charts.
#pragma once

#include <cstddef>
#include <vector>

namespace swarmfit::report {

// Keeps evenly spaced items and the last one, without knowing how many will come.
template <class T>
class Thinned {
 public:
  void add(const T& item) {
    if (kept_.size() == kMost && seen_ % step_ == 0) {
      for (std::size_t i = 0; i < kMost / 2; ++i) kept_[i] = kept_[2 * i];
      kept_.resize(kMost / 2);
      step_ *= 2;
    }
    if (seen_++ % step_ == 0) kept_.push_back(item);
    last_ = item;
  }

  [[nodiscard]] std::vector<T> items() const {
    std::vector<T> all = kept_;
    if (seen_ > 0 && (seen_ - 1) % step_ != 0) all.push_back(last_);
    return all;
  }

  // One item in this many is kept.
  [[nodiscard]] std::size_t step() const { return step_; }

 private:
  static constexpr std::size_t kMost = 1000;

  std::vector<T> kept_;
  T last_{};
  std::size_t seen_ = 0;
  std::size_t step_ = 1;
};

}  // namespace swarmfit::report
