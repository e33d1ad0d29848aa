// A swarm whose particles are the leaders of a Pareto front. It proposes points near them, and is
// told what came of those, in any order. It serves formulas and black boxes alike.
//
// It works in *rounds*. The box around the front and the moves' shares stay the same within one.
#pragma once

#include <cstdint>
#include <vector>

#include "methods/pareto/proposer.hpp"

namespace swarmfit::pareto {

struct SwarmRules {
  Box box;      // with the fixed dimensions
  Point start;  // the first proposal
  std::size_t objectives = 0;
  std::size_t points = 0;  // that the result may have
  Stream stream{};
  int threads = 1;
  bool is_black_box = false;  // so a descent is dear
};

class FrontSwarm {
 public:
  explicit FrontSwarm(SwarmRules rules);

  std::vector<Proposal> ask(std::size_t count);
  // `price` is what the trial has cost, in any unit that stays the same.
  void tell(Move move, const Trial& trial, double price);
  // Takes trials that came from elsewhere.
  void adopt(std::span<const Trial> trials);
  void end_round();

  [[nodiscard]] const SwarmRules& rules() const { return rules_; }
  [[nodiscard]] const Front& front() const { return front_; }
  // Until a point is feasible, these are the least infeasible, in order.
  [[nodiscard]] const std::vector<Trial>& nearest() const { return nearest_; }
  // How much each objective differs between random points.
  [[nodiscard]] const Vector& spreads() const { return spreads_; }
  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  // Reaches 1 once the front has hardly grown for long. More patience makes that later.
  [[nodiscard]] double share_of_stall(double patience) const;

  void serialize(auto& archive) {
    archive(front_, nearest_, former_, samples_, spreads_, shares_, asked_, told_, rounds_, growth_,
            told_at_growth_);
  }

 private:
  [[nodiscard]] int threads_for_leaders(std::size_t count) const;
  [[nodiscard]] Proposal propose(Move move, std::uint64_t number) const;
  // Returns its gain.
  double take(const Trial& trial);
  double note_infeasible(const Trial& trial);
  void measure_spreads();

  SwarmRules rules_;
  std::vector<std::size_t> free_;
  bool has_continuous_ = false;
  double least_patience_ = 0;  // in trials

  Front front_;
  std::vector<Trial> nearest_;
  // Points that have gained. They keep the differences alive where there are few leaders.
  std::vector<Point> former_;
  std::vector<std::vector<double>> samples_;  // the objectives at the first points
  Vector spreads_{};
  Shares shares_;
  std::uint64_t asked_ = 0;
  std::int64_t told_ = 0;
  std::int64_t rounds_ = 0;
  double growth_ = 0;  // since `told_at_growth_`
  std::int64_t told_at_growth_ = 0;
};

}  // namespace swarmfit::pareto
