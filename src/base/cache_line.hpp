// A vector of these is memory that starts at a cache line.
#pragma once

#include <array>

namespace swarmfit::inline base {

struct alignas(64) CacheLine {
  std::array<char, 64> bytes;
};

}  // namespace swarmfit::inline base
