// What the readers do about values that are missing or cannot be read.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <utility>

namespace swarmfit::formats {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

using Warn = std::function<void(const std::string&)>;

// Warns of the first few broken rows. The others are only counted, since a file may have millions.
class BrokenRows {
 public:
  static constexpr std::size_t kMostWarnings = 5;

  explicit BrokenRows(Warn warn) : warn_(std::move(warn)) {}

  [[nodiscard]] bool is_silent() const { return !warn_ || count_ > kMostWarnings; }

  template <class Describe>
  void report(const Describe& describe) {
    if (!warn_) return;
    if (count_ < kMostWarnings) warn_(describe());
    if (count_ == kMostWarnings) warn_("more rows cannot be read; look for the status bad_row");
    ++count_;
  }

 private:
  Warn warn_;
  std::size_t count_ = 0;
};

}  // namespace swarmfit::formats
