// The searches of a black box that are under way. It always has another point to give, because it
// starts a further search when all wait for their calls.
#pragma once

#include <cereal/types/map.hpp>
#include <map>
#include <optional>

#include "apps/minimize/black_box/schedule.hpp"
#include "apps/minimize/black_box/searches.hpp"
#include "apps/minimize/incumbent.hpp"

namespace swarmfit::black_box {

using minimization::Incumbent;

class Portfolio final : public Searches {
 public:
  explicit Portfolio(const Brief& brief);

  [[nodiscard]] bool is_in_group() const override;
  std::optional<Ticket> ask(Point& x, double calls_left) override;
  void tell(Ticket ticket, Trial trial, bool is_paid) override;

  // Has it polished, if it is the best.
  void adopt(const Trial& point) override;
  // Ends the swarms in flight, so that their polish comes in time.
  void wind_down() override;
  // Allows as many searches again, if the job limits them.
  void extend() { schedule_.started_before = schedule_.started; }
  // For a checkpoint of another release.
  void restore(const Effort& effort, double agreed_cost, bool flies_on);
  Search& restart_flight();

  [[nodiscard]] Effort effort() const override;
  [[nodiscard]] std::int64_t steps() const override { return steps_; }
  // Whether the searches agree, or have had their limit.
  [[nodiscard]] bool is_finished() const override;
  [[nodiscard]] bool is_confirmed() const;
  [[nodiscard]] double share_done() const override;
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
