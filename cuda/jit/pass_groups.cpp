#include "cuda/jit/pass_groups.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>

namespace swarmfit::gpu {
namespace {

// Puts each pass into the oldest open group that has none of its keys. A key is an element modulo
// `modulus`. Only 64 groups are open at a time, a bit for each, so the time is linear.
class FirstFit {
 public:
  FirstFit(std::span<const std::vector<int>> targets, int lanes, int modulus)
      : targets_(targets), lanes_(lanes), modulus_(modulus) {
    for (const std::vector<int>& elements : targets) {
      taken_.emplace_back(std::min(std::ranges::max(elements) + 1, modulus));
    }
  }

  std::vector<int> group(int passes) && {
    // Neighbouring passes often share an element, so a stride of the golden section mixes them.
    auto stride = static_cast<std::int64_t>(0.618034 * passes) + 1;
    while (std::gcd(stride, passes) != 1) ++stride;
    for (std::int64_t k = 0; k < passes; ++k) add(static_cast<int>(k * stride % passes));
    for (int k = 0; k < kOpen; ++k) close_oldest();
    return std::move(order_);
  }

 private:
  static constexpr int kOpen = 64;

  std::uint64_t& groups_with(std::size_t list, int pass) {
    return taken_[list][targets_[list][pass] % modulus_];
  }

  void add(int pass) {
    std::uint64_t closed = full_;
    for (std::size_t list = 0; list < taken_.size(); ++list) closed |= groups_with(list, pass);
    const int age = std::countr_one(std::rotr(closed, oldest_));
    const int group = (oldest_ + age) % kOpen;
    if (age == kOpen) close_oldest();
    const std::uint64_t bit = std::uint64_t{1} << group;
    for (std::size_t list = 0; list < taken_.size(); ++list) groups_with(list, pass) |= bit;
    open_.at(group).push_back(pass);
    if (std::ssize(open_.at(group)) == lanes_) full_ |= bit;
  }

  void close_oldest() {
    std::vector<int>& group = open_.at(oldest_);
    const std::uint64_t others = ~(std::uint64_t{1} << oldest_);
    for (const int pass : group) {
      for (std::size_t list = 0; list < taken_.size(); ++list) groups_with(list, pass) &= others;
    }
    full_ &= others;
    if (!group.empty()) group.resize(lanes_, kIdle);
    order_.insert(order_.end(), group.begin(), group.end());
    group.clear();
    oldest_ = (oldest_ + 1) % kOpen;
  }

  std::span<const std::vector<int>> targets_;
  int lanes_;
  int modulus_;
  std::vector<std::vector<std::uint64_t>> taken_;  // for each list and key, the groups that have it
  std::array<std::vector<int>, kOpen> open_;
  std::uint64_t full_ = 0;
  int oldest_ = 0;
  std::vector<int> order_;
};

}  // namespace

std::vector<int> group_passes(std::span<const std::vector<int>> targets, int passes, int lanes) {
  std::vector<int> plain = FirstFit(targets, lanes, std::numeric_limits<int>::max()).group(passes);
  // Elements that also lie in different banks of shared memory are worth some idle lanes.
  std::vector<int> banked = FirstFit(targets, lanes, lanes).group(passes);
  return 2 * banked.size() <= 3 * plain.size() ? banked : plain;
}

}  // namespace swarmfit::gpu
