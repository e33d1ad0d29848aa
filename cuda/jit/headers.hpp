// The headers that NVRTC may include.
#pragma once

#include <array>

namespace swarmfit::gpu {

struct Header {
  const char* name;
  const char* text;
};

// The very files that the CPU back ends compile, embedded by the build.
inline constexpr std::array kHeaders{
#include "embedded/jit_headers.inc"
};

}  // namespace swarmfit::gpu
