// How much of the machine this process may use. A container's limits count.
#pragma once

#include <filesystem>
#include <string_view>

namespace swarmfit::inline base {

// Each is infinite if nothing limits it.
struct ContainerLimits {
  double cores;
  double bytes;
};

// The tightest limits of a process's control groups and their parents, in either version of them.
// `groups` is the text of /proc/self/cgroup, and `root` is where they are mounted.
ContainerLimits container_limits(std::string_view groups, const std::filesystem::path& root);

// At most so many, and no more than a container's cores.
int within_container(int threads);

// OpenMP's number for the calling thread, within the container unless OMP_NUM_THREADS is set.
int default_threads();

double memory_bytes();

}  // namespace swarmfit::inline base
