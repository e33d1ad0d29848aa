// The searches of a black box that are under way. It always has another point to give, because it
// starts a further search when all wait for their calls.
#pragma once

#include <cereal/types/map.hpp>
#include <map>
#include <optional>

#include "apps/minimize/black_box/schedule.hpp"
#include "apps/minimize/incumbent.hpp"
#include "problem/effort.hpp"

namespace swarmfit::black_box {

using minimization::Incumbent;

// Whose point it is.
struct Ticket {
  int search = 0;
  std::size_t slot = 0;

  void serialize(auto& archive) { archive(search, slot); }
};

class Portfolio {
 public:
  explicit Portfolio(const Brief& brief);

  // Whether the search that gave the last point has more that it can use at once.
  [[nodiscard]] bool is_in_group() const;
  // Empty only if the job limits the number of searches. `calls_left` may be infinite.
  std::optional<Ticket> ask(Point& x, double calls_left);
  // A point that was known costs no call.
  void tell(Ticket ticket, Trial trial, bool is_paid);

  // Has a point polished that came from elsewhere, if it is the best.
  void adopt(const Solution& point);
  // Ends the swarms in flight, so that their polish comes in time.
  void wind_down();
  // Allows as many searches again, if the job limits them.
  void extend() { schedule_.started_before = schedule_.started; }
  // For a checkpoint of another release.
  void restore(const Effort& effort, double agreed_cost, bool flies_on);
  Search& restart_flight();

  // Without the evaluations.
  [[nodiscard]] Effort effort() const;
  // It counts the groups that a caller may want to hear of.
  [[nodiscard]] std::int64_t steps() const { return steps_; }
  // Whether the searches agree, or have had their limit.
  [[nodiscard]] bool is_finished() const;
  [[nodiscard]] bool is_confirmed() const;
  [[nodiscard]] double share_done() const;
  // The best guess of the leading run of CMA-ES, if there is one.
  [[nodiscard]] std::optional<Point> centre() const;

  void serialize(auto& archive) {
    archive(schedule_, searches_, next_number_, current_, best_, incumbent_, effort_, agreed_cost_,
            steps_, model_work_, last_centre_);
  }

 private:
  void add(Search search) { searches_.emplace(next_number_++, std::move(search)); }
  [[nodiscard]] bool leads(const Search& search) const;
  [[nodiscard]] bool is_spare(int number) const;
  [[nodiscard]] std::optional<Kind> kind_to_start(bool may_be_spare) const;
  bool choose(double calls_left);
  // True for a clear gain.
  bool note(const Solution& trial);
  void end(int number);
  void count(const Search& search);
  [[nodiscard]] double patience() const;
  [[nodiscard]] int agreeing() const;

  const Brief& brief_;
  Schedule schedule_;
  std::map<int, Search> searches_;
  int next_number_ = 0;
  int current_ = -1;
  Solution best_;
  Incumbent incumbent_;
  Effort effort_;
  double agreed_cost_ = infinity<double>();  // that `effort_.agreeing` searches have reached
  std::int64_t steps_ = 0;
  double model_work_;  // the operations that the surrogates may still take
  std::optional<Point> last_centre_;
};

}  // namespace swarmfit::black_box
