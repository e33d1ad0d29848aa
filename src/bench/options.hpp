// The flags of `swarmfit bench`.
#pragma once

#include <cstddef>
#include <optional>

namespace swarmfit::bench {

struct Options {
  int repeats = 5;
  double seconds = 0.5;  // for one run; a device that needs more runs a share of the work
  std::optional<std::size_t> rows;
  bool sweep = true;
  bool cycles = false;
};

}  // namespace swarmfit::bench
