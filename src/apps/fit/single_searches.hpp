// Runs a list of searches, and keeps the record of each.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "apps/fit/policy.hpp"

namespace swarmfit::fit {

class SingleSearches final : public Policy {
 public:
  struct Search {
    std::size_t curve;
    int number;  // among that curve's
  };

  SingleSearches(const Setup& setup, const OpenCurves& open, search::SwarmRunner& runner,
                 const runtime::Context& context)
      : Policy(setup, open, runner, context, {}) {}

  // They get the share of the time that so many of `total` would. Afterwards `best(i)` is the
  // record of search i. Returns false if an interrupt came.
  bool run(std::vector<Search> searches, std::size_t total) {
    searches_ = std::move(searches);
    return solve(0, searches_.size(), total, false);
  }

 private:
  int more_searches(std::size_t row) override { return effort(row).searches == 0 ? 1 : 0; }

  [[nodiscard]] search::SwarmTask task(std::size_t row, int /*number*/) const override {
    return search_of(searches_[row].curve, searches_[row].number);
  }

  void keep(std::size_t row, const Progress<double>& /*swarm*/,
            std::span<const double> record) override {
    std::ranges::copy(record, best(row).begin());
    static_cast<void>(finish(searches_[row].curve, best(row).first(record.size())));
    if (std::isnan(best(row)[kCost])) best(row)[kCost] = infinity<double>();
  }

  std::vector<Search> searches_;
};

}  // namespace swarmfit::fit
