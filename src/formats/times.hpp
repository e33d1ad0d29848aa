// Clock times and ISO 8601 dates in the cells of a table.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace swarmfit::formats {

// Of 1:02:03, 101:02:03.5 or 1:02:03 PM. A time of two parts could be hours or minutes, and gives
// nothing.
std::optional<double> clock_seconds(std::string_view cell);

// A double alone would lose the microseconds.
struct Instant {
  std::chrono::sys_days day;
  double seconds = 0;

  [[nodiscard]] double since(std::chrono::sys_days origin) const {
    return std::chrono::duration<double>(day - origin).count() + seconds;
  }
};

// Of 2024-05-17, 2024-05-17 08:30 or 2024-05-17T08:30:00.25+02:00.
std::optional<Instant> iso_instant(std::string_view cell);

}  // namespace swarmfit::formats
