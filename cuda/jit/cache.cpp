// A cache entry is named by a digest of all that its code depends on.
#include "cuda/jit/cache.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <random>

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

}  // namespace

CacheEntry::CacheEntry(const std::string& source, int architecture) {
  std::string key = source + std::to_string(CUDART_VERSION);
  for (const char* option : kCompilerOptions) key += option;
  for (const Header& header : kHeaders) key += header.text;
  if (const std::filesystem::path home = cache_home(); !home.empty()) {
    path_ = home / "swarmfit" / fmt::format("{}.sm_{}", digest(key), architecture);
  }
}

// An entry is the code's digest on a line, then the code.
std::optional<std::string> CacheEntry::read() const {
  std::ifstream file(path_, std::ios::binary);
  std::string expected;
  std::getline(file, expected);
  std::string code(std::istreambuf_iterator<char>(file), {});
  if (digest(code) != expected) return std::nullopt;
  return code;
}

void CacheEntry::write(const std::string& code) const {
  if (path_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(path_.parent_path(), ignored);
  const std::string temporary = fmt::format("{}.{:x}", path_.string(), std::random_device{}());
  std::ofstream(temporary, std::ios::binary) << digest(code) << '\n' << code;
  std::filesystem::rename(temporary, path_, ignored);
}

}  // namespace swarmfit::gpu
