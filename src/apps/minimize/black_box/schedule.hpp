// The choices of the strategy for a black box: which kind of search gets the next calls, how each
// starts, and what follows it. They depend on the job and on the results so far, and never on a
// clock. docs/reference/black-boxes.md gives the reasons and the measurements.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "apps/minimize/black_box/search.hpp"

namespace swarmfit::black_box {

inline constexpr std::array<std::string_view, kKinds> kKindNames{
    "descent",    "cma-es", "small-cma-es", "swarm", "axes",
    "neighbours", "polish", "kink-polish",  "listed"};

class Schedule {
 public:
  explicit Schedule(const Brief& brief);

  // The kind with the least lead goes next.
  [[nodiscard]] double lead(Kind kind) const;
  [[nodiscard]] bool can_start(Kind kind, const Solution& best) const;
  // `calls_left` may be infinite.
  Search start(Kind kind, const Solution& best, double calls_left);
  // After each group.
  void learn_from(const Search& search);
  // For a search that has ended: the one that goes on from its result, if any.
  std::optional<Search> follow(const Search& ended, bool is_best);

  // A search that `leads` has the best point, and goes on almost undisturbed.
  void charge(Kind kind, double calls, bool leads);
  // The searches that go on from a point that no search has found.
  std::vector<Search> around(const Point& x);
  // Whether the job allows no further independent search.
  [[nodiscard]] bool is_at_limit() const { return started - started_before > brief_.plan.restarts; }

  // The independent searches that have started, and those that do not count against that limit.
  int started = 0;
  int started_before = 0;

  void serialize(auto& archive) {
    archive(started, started_before, accounts_, noise_, home_, axes_cost_, axes_repeats_, pattern_,
            next_neighbour_, neighbours_left_);
  }

 private:
  struct Account {
    double calls = 0;
    int turns = 0;

    void serialize(auto& archive) { archive(calls, turns); }
  };

  Account& account(Kind kind) { return accounts_.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] const Account& account(Kind kind) const {
    return accounts_.at(static_cast<std::size_t>(kind));
  }
  struct Terms {
    double share;
    double handicap;  // in calls for each dimension
    double discount;  // on the calls of a search that leads
  };

  [[nodiscard]] bool has_only_steps() const;
  [[nodiscard]] Terms terms_of(Kind kind) const;
  [[nodiscard]] bool is_left_out(Kind kind) const;
  [[nodiscard]] int least_population(int multiple) const;
  [[nodiscard]] Stream stream(Kind kind) const;
  [[nodiscard]] Point random_place(const Box& box, Kind kind, double spread) const;

  [[nodiscard]] Search descent() const;
  [[nodiscard]] Point pattern_of(Point x) const;
  Search neighbour(const Solution& best);
  [[nodiscard]] Search evolution(double calls_left) const;
  [[nodiscard]] Search small_evolution() const;
  [[nodiscard]] Search flight(double calls_left) const;
  Search axes(const Solution& best);
  [[nodiscard]] Search polish(const Point& x, bool by_magnitude) const;
  Search kink_polish(const Point& x, bool by_magnitude, double sigma, MatrixXd curvature);

  const Brief& brief_;
  bool flies_;
  std::array<Account, kKinds> accounts_;
  std::optional<Noise> noise_;
  Point home_;                             // under noise, the result of an earlier run
  double axes_cost_ = infinity<double>();  // the best cost when the axes were last searched
  int axes_repeats_ = 0;
  Point pattern_;  // the discrete coordinates of the point whose neighbours are being tried
  std::size_t next_neighbour_ = 0;
  std::size_t neighbours_left_ = 0;
};

}  // namespace swarmfit::black_box
