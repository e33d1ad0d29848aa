// The searches for a black box's Pareto front. Most of the swarm's proposals are one call each. A
// few start a descent on finite differences, which is what finds the ends and meets equalities.
#pragma once

#include <cereal/types/map.hpp>
#include <map>

#include "apps/minimize/black_box/search.hpp"
#include "apps/minimize/black_box/searches.hpp"
#include "formula/problem.hpp"
#include "methods/pareto/front_swarm.hpp"

namespace swarmfit::black_box {

class FrontSearches final : public Searches {
 public:
  FrontSearches(const Brief& brief, const formula::FormulaProblem& stated);

  [[nodiscard]] bool is_in_group() const override;
  std::optional<Ticket> ask(Point& x, double calls_left) override;
  void tell(Ticket ticket, Trial trial, bool is_paid) override;
  void adopt(const Trial& trial) override { swarm_.adopt({&trial, 1}); }
  void adopt_all(std::span<const Trial> trials) { swarm_.adopt(trials); }

  [[nodiscard]] Effort effort() const override { return {.iterations = swarm_.rounds()}; }
  [[nodiscard]] std::int64_t steps() const override { return swarm_.rounds(); }
  [[nodiscard]] bool is_finished() const override { return share_done() >= 1; }
  [[nodiscard]] double share_done() const override;

  [[nodiscard]] const pareto::FrontSwarm& swarm() const { return swarm_; }

  void serialize(auto& archive) {
    archive(swarm_, descents_, next_number_, sweeps_, noise_, untold_, told_in_round_);
  }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): see Search
  struct Descent {
    Search search;
    pareto::Move move = pareto::Move::descend;
    pareto::Aim aim;

    void serialize(auto& archive) { archive(search, move, aim); }
  };

  [[nodiscard]] Search search_for(const pareto::Proposal& proposal);
  void tell_descent(Ticket ticket, Trial trial);
  [[nodiscard]] std::size_t round_size() const;

  const Brief& brief_;
  pareto::FrontSwarm swarm_;
  std::map<int, Descent> descents_;
  int next_number_ = 0;
  int sweeps_ = 0;
  std::optional<Noise> noise_;
  std::size_t untold_ = 0;
  std::size_t told_in_round_ = 0;
};

}  // namespace swarmfit::black_box
