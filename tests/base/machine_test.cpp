#include "base/machine.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/scratch.hpp"

namespace swarmfit::test {
namespace {

using Container = InScratchFolder;

TEST_F(Container, TakesTheTightestLimitOfAGroupAndItsParents) {
  std::filesystem::create_directories("pods/one");
  save("pods/cpu.max", "250000 100000\n");
  save("pods/memory.max", "max\n");
  save("pods/one/cpu.max", "max 100000\n");
  save("pods/one/memory.max", "536870912\n");
  const ContainerLimits limits = container_limits("0::/pods/one\n", ".");
  EXPECT_EQ(limits.cores, 2.5);
  EXPECT_EQ(limits.bytes, 536870912);
}

// Docker mounts the container's own group as the root, and still names the host's path.
TEST_F(Container, ReadsVersionOne) {
  std::filesystem::create_directories("cpu,cpuacct");
  std::filesystem::create_directories("memory");
  save("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  save("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  save("memory/memory.limit_in_bytes", "1000000\n");
  const std::string groups = "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n";
  EXPECT_EQ(container_limits(groups, ".").cores, 0.5);
  EXPECT_EQ(container_limits(groups, ".").bytes, 1e6);

  save("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_TRUE(std::isinf(container_limits(groups, ".").cores));
  EXPECT_TRUE(std::isinf(container_limits("", ".").bytes));
}

}  // namespace
}  // namespace swarmfit::test
