// Which search comes next, and when there have been enough. See docs/reference/strategy.md.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "apps/minimize/coordinate_swarm.hpp"
#include "apps/minimize/landscape.hpp"
#include "apps/minimize/standings.hpp"
#include "problem/plan.hpp"

namespace swarmfit::minimization {

// The parts of the default strategy. Only the ablation in benchmarks/bbob.py changes them.
struct StrategyParts {
  bool textbook_moves = true;
  bool shaped_swarms = true;
  int memory = 2;  // see ShapedStart
  bool coordinate_swarms = true;
  bool magnitudes = true;
  bool kink_polish = true;
};

// Every search opens with a textbook swarm. This is what takes over from it before the polish.
enum class Sequel : std::uint8_t { none, shaped, coordinates };

struct Search {
  Sequel sequel = Sequel::none;
  // It picks the draws. Each sequel has its own series, so that a search does not depend on how
  // many of the others came before it.
  Uint32 number = 0;
  int textbook_iterations = 0;
  std::int64_t host_iterations = 0;
  int particles = 0;  // of a shaped swarm
  bool by_magnitude = false;

  bool operator==(const Search&) const = default;
  void serialize(auto& archive) {
    archive(sequel, number, textbook_iterations, host_iterations, particles, by_magnitude);
  }
};

// All that a schedule remembers. It changes only between searches.
struct Ledger {
  struct Account {
    int searches = 0;
    double effort = 0;      // in evaluations
    bool has_best = false;  // one of them reached the best cost

    void serialize(auto& archive) { archive(searches, effort, has_best); }
  };

  std::array<Account, 3> accounts;  // for each sequel
  int searches = 0;
  int agreeing = 0;
  double found_at = 0;  // the effort until the best cost was first reached
};

class Schedule {
 public:
  // In `settings`, the sizes that are left to the strategy are empty.
  Schedule(const Landscape& landscape, const Settings& settings, const Plan& plan,
           const StrategyParts& parts);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const StrategyParts& parts() const { return parts_; }
  [[nodiscard]] int dimensions() const { return dimensions_; }
  [[nodiscard]] bool has_equalities() const { return has_equalities_; }
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] double share_done() const;

  [[nodiscard]] Search next(std::int64_t evaluations_left) const;
  // The most that one search may spend on the host, whatever the budget.
  [[nodiscard]] std::int64_t search_allowance() const;
  [[nodiscard]] Sweep sweep() const;
  // The least that serves this many dimensions.
  [[nodiscard]] int fewest_shaped_particles() const;

  // Of its textbook swarm, and of the rest.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> likely_evaluations(
      const Search& search) const;
  [[nodiscard]] double effort_of(std::int64_t textbook_evaluations,
                                 std::int64_t other_evaluations) const;

  void record(Sequel sequel, std::int64_t textbook_evaluations, std::int64_t other_evaluations,
              Standing standing);
  // A polish has gone beyond the cost that the searches agreed on.
  void forget_agreement() { ledger_.agreeing = 1; }

  void serialize(auto& archive) {
    archive(ledger_.accounts, ledger_.searches, ledger_.agreeing, ledger_.found_at);
  }

 private:
  [[nodiscard]] const Ledger::Account& account(Sequel sequel) const;
  [[nodiscard]] bool is_open_ended() const { return plan_.evaluations || plan_.seconds; }
  [[nodiscard]] double effort() const;
  [[nodiscard]] double share_of(Sequel sequel, std::int64_t allowance) const;
  [[nodiscard]] double likely_effort(Sequel sequel, std::int64_t allowance) const;
  [[nodiscard]] int textbook_iterations() const;
  [[nodiscard]] int shaped_particles(std::int64_t allowance) const;

  const Settings& settings_;
  const Plan& plan_;
  StrategyParts parts_;
  int dimensions_;  // that are not fixed
  bool has_wide_axis_;
  bool has_equalities_;
  double textbook_price_;  // the effort of one of its evaluations
  double patience_;        // the effort after which it ends by itself
  Ledger ledger_;
};

}  // namespace swarmfit::minimization
