// Compiled kernels on disk, in `swarmfit` under $XDG_CACHE_HOME or ~/.cache. The cache only saves
// time: an entry that is damaged, or cannot be written, is as good as none.

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <random>

#include "cuda/backend.hpp"
#include "cuda/jit/compiler.hpp"
#include "cuda/jit/headers.hpp"

namespace swarmfit::gpu {
namespace {

std::string digest(const std::string& bytes) {
  return fmt::format("{:016x}", std::hash<std::string>{}(bytes));
}

std::filesystem::path cache_home() {
  if (const char* stated = std::getenv("XDG_CACHE_HOME"); stated != nullptr && *stated == '/') {
    return stated;
  }
  const char* home = std::getenv("HOME");
  return home == nullptr ? std::filesystem::path() : std::filesystem::path(home) / ".cache";
}

// An entry is named by a digest of all that its code depends on. Empty for a user without a home.
std::filesystem::path entry_of(const std::string& source, int architecture) {
  std::string key = source + std::to_string(CUDART_VERSION);
  for (const char* option : kCompilerOptions) key += option;
  for (const Header& header : kHeaders) key += header.text;
  const std::filesystem::path home = cache_home();
  return home.empty() ? home
                      : home / "swarmfit" / fmt::format("{}.sm_{}", digest(key), architecture);
}

// Removes the entries that were used longest ago, and what killed runs left of theirs.
void trim_cache(const std::filesystem::path& folder) {
  constexpr std::uintmax_t kMostBytes = 256 << 20;
  std::error_code error;
  std::multimap<std::filesystem::file_time_type, std::filesystem::path, std::greater<>> entries;
  for (const auto& file : std::filesystem::directory_iterator(folder, error)) {
    if (file.path().filename().string().find(".sm_") == std::string::npos) continue;
    entries.emplace(file.last_write_time(error), file.path());
  }
  std::uintmax_t bytes = 0;
  for (const auto& [time, path] : entries) {
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) continue;
    bytes += size;
    if (bytes > kMostBytes) std::filesystem::remove(path, error);
  }
}

}  // namespace

// An entry is the code's digest on a line, then the code.
std::optional<std::string> machine_code(const std::string& source, int architecture) {
  const std::filesystem::path entry = entry_of(source, architecture);
  std::ifstream file(entry, std::ios::binary);
  std::string expected;
  std::getline(file, expected);
  std::string code(std::istreambuf_iterator<char>(file), {});
  std::error_code ignored;
  if (digest(code) == expected) {
    // The oldest entries go first, so one that is in use must look new. Once a day is enough.
    const auto now = std::filesystem::file_time_type::clock::now();
    if (std::filesystem::last_write_time(entry, ignored) < now - std::chrono::days(1)) {
      std::filesystem::last_write_time(entry, now, ignored);
    }
    return code;
  }
  if (!compiler_obstacle(architecture).empty()) return std::nullopt;

  code = compile(source, architecture);
  if (entry.empty()) return code;
  std::filesystem::create_directories(entry.parent_path(), ignored);
  const std::string temporary = fmt::format("{}.{:x}", entry.string(), std::random_device{}());
  std::ofstream(temporary, std::ios::binary) << digest(code) << '\n' << code;
  std::filesystem::rename(temporary, entry, ignored);
  trim_cache(entry.parent_path());
  return code;
}

}  // namespace swarmfit::gpu
