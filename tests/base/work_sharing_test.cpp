#include "base/work_sharing.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>
#include <vector>

namespace swarmfit::test {
namespace {

TEST(WorkSharing, DoesEachTaskAndEachPieceOnce) {
  constexpr int kLoops = 50;
  for (const int threads : {1, 2, 5}) {
    std::vector<std::vector<int>> visits(7, std::vector<int>(101));
    run_tasks(visits.size(), threads, [&](std::size_t task) {
      for (int loop = 0; loop < kLoops; ++loop) {
        share_loop(visits[task].size(), 1e9, [&](std::size_t first, std::size_t last) {
          for (std::size_t i = first; i < last; ++i) ++visits[task][i];
        });
      }
    });
    EXPECT_THAT(visits, testing::Each(testing::Each(kLoops)));
  }
}

TEST(WorkSharing, AnIdleThreadHelpsALoneTask) {
  std::atomic<bool> was_helped = false;
  run_tasks(1, 2, [&](std::size_t) {
    const std::thread::id owner = std::this_thread::get_id();
    for (int loop = 0; loop < 100000 && !was_helped; ++loop) {
      share_loop(4, 1e9, [&](std::size_t, std::size_t) {
        if (std::this_thread::get_id() != owner) was_helped = true;
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      });
    }
  });
  EXPECT_TRUE(was_helped);
}

}  // namespace
}  // namespace swarmfit::test
