// The choices of the default strategy: which search comes next, how wide a round is, and when there
// have been enough. They depend on the job and on counted work, and never on threads or the clock.
// docs/reference/strategy.md gives the reasons and the measurements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "apps/minimize/search.hpp"
#include "problem/effort.hpp"

namespace swarmfit::minimization {

// A round takes new searches until it reaches one of these.
struct RoundSize {
  std::size_t searches;
  double work;
};

// Work is counted in evaluations, and those of a swarm on the back end may count for less.
class Schedule {
 public:
  // The most searches in a round of the default strategy.
  static constexpr std::size_t kWidestRound = 256;

  explicit Schedule(const Setup& setup);

  [[nodiscard]] bool is_finished(const Effort& effort) const;
  // Whether a best cost that so many searches have reached has the evidence that a run may end on.
  [[nodiscard]] bool is_confirmed(int agreeing) const;
  // Whether another search may start, while the unfinished ones are expected to do `owed` work.
  [[nodiscard]] bool wants_another(const Effort& effort, double owed) const;
  [[nodiscard]] double share_done(int searches, double work) const;
  [[nodiscard]] RoundSize round_size(const Effort& effort) const;
  // Whether a search may be held to a turn in this round, and the evaluations of its method in
  // that.
  [[nodiscard]] bool may_pause(const Search& search, const Effort& effort) const;
  [[nodiscard]] double method_turn(const Search& search, const Effort& effort,
                                   const RoundSize& size) const;

  [[nodiscard]] double work_of(const SearchPlan& plan, const Tally& tally) const;
  // The mean evaluations of a search's polishes so far.
  [[nodiscard]] double likely_polish() const;

  // Whether this search should wait until the earlier ones of its method have shown their worth.
  [[nodiscard]] bool is_premature(const SearchPlan& plan) const;
  [[nodiscard]] bool joins_a_full_round(const SearchPlan& plan) const;
  [[nodiscard]] SearchPlan propose(const Effort& effort, std::int64_t evaluations_left) const;
  [[nodiscard]] SearchPlan kink_polish(Uint32 number) const;
  // For a search that starts, that has run for a round, and that has ended.
  void start(Search& search);
  void charge(Search& search);
  void judge(const Search& search, const Solution& found, bool is_better, bool agrees);

  void serialize(auto& archive) {
    archive(accounts_, polished_, polish_evaluations_, bands_, band_, band_distrust_,
            minima_operations_, is_proven_);
  }

 private:
  // Of one kind of search. The work includes what its unfinished searches are expected to do.
  struct Account {
    int searches = 0;
    double work = 0;
    double finished_work = 0;
    int unfinished = 0;
    bool has_best = false;

    void serialize(auto& archive) { archive(searches, work, finished_work, unfinished, has_best); }
  };

  // How the searches fared with one looseness of the equalities.
  struct Band {
    int searches = 0;
    int failures = 0;

    void serialize(auto& archive) { archive(searches, failures); }
  };

  static constexpr std::array kLoosenesses{1e-2, 1e-4, 1e-6, 1e-9, 0.0};

  [[nodiscard]] const Account& account(int method) const { return accounts_.at(method + 1); }
  [[nodiscard]] bool is_open_ended() const { return plan_.evaluations || plan_.seconds; }
  [[nodiscard]] bool runs_its_course() const;
  [[nodiscard]] bool is_at_limit(const Effort& effort, double owed) const;
  [[nodiscard]] double whole_work() const {
    return plan_.evaluations ? static_cast<double>(*plan_.evaluations) : patience();
  }
  [[nodiscard]] std::int64_t longest_search(const SearchPlan& plan) const;
  [[nodiscard]] double patience() const;
  [[nodiscard]] bool minima_lead() const;
  [[nodiscard]] GradientOffer gradient_offer(std::int64_t evaluations_left) const;
  [[nodiscard]] int agreement_needed() const;
  [[nodiscard]] double price_of(const GradientOffer& gradient) const;
  [[nodiscard]] bool are_first_tries_due() const;
  [[nodiscard]] bool is_too_late(const SearchPlan& plan) const;
  // The next search of a kind, and how far that kind would then be ahead of its share.
  struct Candidate {
    SearchPlan plan;
    double lead;
  };
  [[nodiscard]] Candidate candidate(int method, const GradientOffer& gradient,
                                    std::int64_t evaluations_left) const;
  [[nodiscard]] int lone_swarm_iterations() const;
  [[nodiscard]] std::size_t next_band() const;

  const Setup& setup_;
  const Plan& plan_;
  bool has_wide_axis_;
  bool is_loose_;
  double swarm_price_;  // the work of one of its evaluations
  double usual_patience_;
  double weight_;  // from 0 for a job that is over at once, to 1 for one that is worth many threads

  std::array<Account, Methods::kTraits.size() + 1> accounts_;  // the lone swarm's comes first
  int polished_ = 0;
  double polish_evaluations_ = 0;
  std::array<Band, kLoosenesses.size()> bands_;
  std::size_t band_ = 0;
  double band_distrust_ = 0;
  double minima_operations_ = 0;  // that the swarms of minima have done
  bool is_proven_ = false;
};

}  // namespace swarmfit::minimization
