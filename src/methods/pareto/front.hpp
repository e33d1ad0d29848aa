// The best points so far, which are its *leaders*. None dominates another. Once there are as many
// as it may hold, a new one must add more hypervolume than the one that it displaces, as in
// SMS-EMOA (Beume, Naujoks and Emmerich, 2007).
//
// The *anchors* are leaders that stay whatever they add. They are the *ends*, each of which is best
// in one objective, and then the *corners*, each of which is best in all but one.
#pragma once

#include <cereal/types/utility.hpp>
#include <utility>
#include <vector>

#include "methods/pareto/aim.hpp"
#include "methods/pareto/neighbour_index.hpp"
#include "methods/thrifty/trial.hpp"

namespace swarmfit::pareto {

// No side of an aim's box is shorter, as a share of the front's.
inline constexpr double kLeastDepth = 1e-9;

class Front {
 public:
  Front() = default;
  // The capacity must be above twice the objectives.
  Front(std::size_t objectives, std::size_t capacity);

  // The trial must be feasible. Returns the gain, as a share of the box around the front.
  double offer(const Trial& trial);
  // Takes it only if it dominates a leader.
  void offer_as_better(const Trial& trial);
  // Fits that box to the leaders. Returns how far it has moved, as a share of its size. `spreads`
  // are how much each objective differs between random points.
  double rescale(const Vector& spreads, int threads);
  // Drops the leaders that add least, and the ends last. Only offers may follow.
  void shrink_to(std::size_t capacity);

  [[nodiscard]] std::size_t objectives() const { return objectives_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] const std::vector<Trial>& leaders() const { return leaders_; }
  [[nodiscard]] const std::vector<int>& anchors() const { return anchors_; }
  // In the box, where the best of each objective is 0 and the worst is 1.
  [[nodiscard]] const Vector& place(int leader) const { return index_.place(leader); }
  // The volume that it alone dominated when that was last measured.
  [[nodiscard]] double contribution(int leader) const { return contributions_[leader]; }
  // It is valid until this thread's next call.
  [[nodiscard]] const std::vector<int>& neighbours(int leader) const;

  // The sides of a box at the leader whose volume changes as its contribution does.
  [[nodiscard]] Vector depths(int leader) const;
  [[nodiscard]] Aim aim_at(const Vector& place, const Vector& depths) const;
  // `tie_break` is the weight of the objectives that the anchor is not best in.
  [[nodiscard]] Aim aim_of_anchor(std::size_t anchor, double tie_break) const;

  void serialize(auto& archive) {
    archive(objectives_, capacity_, ideal_, scale_, leaders_, index_, contributions_, weakest_,
            anchors_);
  }

 private:
  [[nodiscard]] Vector place_of(const Trial& trial) const;
  [[nodiscard]] double weight(std::size_t anchor, std::size_t objective, double tie_break) const;
  // How much better the place is for that anchor than its leader.
  [[nodiscard]] double lead_over(std::size_t anchor, const Vector& place) const;
  [[nodiscard]] bool is_anchor(int leader) const;
  // Returns by how much the leader is ahead for any anchor.
  double take_anchors(int leader, std::span<const int> beaten);
  void choose_anchors();
  [[nodiscard]] Range range_of(std::size_t objective) const;

  // Its corner is within the box. It is valid until this thread's next survey.
  [[nodiscard]] const Surroundings& survey(const Vector& at, int without) const;
  [[nodiscard]] double volume_at(const Vector& at, const Surroundings& around) const;
  [[nodiscard]] double measure(int leader) const;
  void note_contribution(int leader, double volume);
  void rank_all();
  // The leader that adds least, if that is below `bar` and it is no anchor.
  int weakest(double bar);
  // The leader that must go, and what it adds.
  std::pair<int, double> loser(int newcomer, int nearest);
  void remove(int leader);

  std::size_t objectives_ = 0;
  std::size_t capacity_ = 0;
  Vector ideal_{};
  Vector scale_{};
  std::vector<Trial> leaders_;
  NeighbourIndex index_;
  std::vector<double> contributions_;
  // A heap of contributions and leaders. An entry that differs from `contributions_` is void.
  std::vector<std::pair<double, int>> weakest_;
  std::vector<int> anchors_;
};

}  // namespace swarmfit::pareto
