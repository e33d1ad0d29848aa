#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace swarmfit {

// A file in memory, which the next call overwrites.
inline std::filesystem::path as_file(std::string_view bytes) {
  static const std::string kPath = "/dev/fd/" + std::to_string(memfd_create("input", 0));
  std::ofstream(kPath, std::ios::binary) << bytes;
  return kPath;
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace swarmfit
