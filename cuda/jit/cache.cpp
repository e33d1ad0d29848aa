// Compiled kernels on disk, in `swarmfit` under $XDG_CACHE_HOME or ~/.cache. The cache only saves
// time: an entry that is damaged, or cannot be written, is as good as none.

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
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

}  // namespace

// An entry is the code's digest on a line, then the code.
std::optional<std::string> machine_code(const std::string& source, int architecture) {
  const std::filesystem::path entry = entry_of(source, architecture);
  std::ifstream file(entry, std::ios::binary);
  std::string expected;
  std::getline(file, expected);
  std::string code(std::istreambuf_iterator<char>(file), {});
  if (digest(code) == expected) return code;
  if (!compiler_obstacle().empty()) return std::nullopt;

  code = compile(source, architecture);
  if (entry.empty()) return code;
  std::error_code ignored;
  std::filesystem::create_directories(entry.parent_path(), ignored);
  const std::string temporary = fmt::format("{}.{:x}", entry.string(), std::random_device{}());
  std::ofstream(temporary, std::ios::binary) << digest(code) << '\n' << code;
  std::filesystem::rename(temporary, entry, ignored);
  return code;
}

}  // namespace swarmfit::gpu
