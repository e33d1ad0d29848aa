#include "base/machine.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>

namespace swarmfit::inline base {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

// A file that is missing, or says "max" or -1, sets no limit.
double limit_of(const std::filesystem::path& file) {
  double limit = 0;
  return std::ifstream(file) >> limit && limit > 0 ? limit : kUnlimited;
}

void tighten(ContainerLimits& limits, const std::filesystem::path& group) {
  const auto limit_in = [&](const char* name) { return limit_of(group / name); };
  limits.bytes =
      std::min({limits.bytes, limit_in("memory.max"), limit_in("memory.limit_in_bytes")});
  double quota = limit_in("cpu.cfs_quota_us");
  double period = limit_in("cpu.cfs_period_us");
  if (std::ifstream file(group / "cpu.max"); file) file >> quota >> period;
  if (quota > 0 && std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
}

const ContainerLimits& own_limits() {
  static const ContainerLimits limits = [] {
    std::ifstream file("/proc/self/cgroup");
    return container_limits(std::string(std::istreambuf_iterator<char>(file), {}),
                            "/sys/fs/cgroup");
  }();
  return limits;
}

}  // namespace

// A line is "number:controllers:path". Version 2 names no controller, and mounts all at the root.
ContainerLimits container_limits(std::string_view groups, const std::filesystem::path& root) {
  ContainerLimits limits{kUnlimited, kUnlimited};
  std::istringstream lines{std::string(groups)};
  std::string controllers;
  for (std::string path;
       std::getline(std::getline(std::getline(lines, path, ':'), controllers, ':'), path);) {
    const bool has_cpu = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (!controllers.empty() && !has_cpu && controllers != "memory") continue;
    std::filesystem::path group = root / controllers;
    tighten(limits, group);
    for (const auto& name : std::filesystem::path(path).relative_path())
      tighten(limits, group /= name);
  }
  return limits;
}

int within_container(int threads) {
  return static_cast<int>(std::min<double>(threads, std::ceil(own_limits().cores)));
}

int default_threads() {
  const int threads = omp_get_max_threads();
  return std::getenv("OMP_NUM_THREADS") != nullptr ? threads : within_container(threads);
}

double memory_bytes() {
  static const double installed =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min(installed, own_limits().bytes);
}

}  // namespace swarmfit::inline base
