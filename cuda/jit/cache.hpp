// Compiled kernels on disk, in `swarmfit` under $XDG_CACHE_HOME or ~/.cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace swarmfit::gpu {

// The cache only saves time: an entry that is damaged, or cannot be written, is as good as none.
class CacheEntry {
 public:
  CacheEntry(const std::string& source, int architecture);

  [[nodiscard]] std::optional<std::string> read() const;
  void write(const std::string& code) const;

 private:
  std::filesystem::path path_;  // empty for a user without a home
};

}  // namespace swarmfit::gpu
