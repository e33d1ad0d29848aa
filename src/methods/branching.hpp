// Branch and bound (Land and Doig, 1960; Dakin, 1965) for integers and listed values. A *node*
// gives each of them a range, and a back end descends on the relaxations of a batch of nodes. A
// node whose relaxation cannot beat the best point is dropped, and any other is split in two. A
// descent finds only a local minimum, so a finished tree proves nothing unless the problem is
// convex.
//
// A small space is simply enumerated. Beside a tree, nodes around the best point are searched too.
#pragma once

#include <cstdint>
#include <vector>

#include "methods/method.hpp"
#include "portable/methods/rows.hpp"
#include "problem/merit_problem.hpp"
#include "problem/solution.hpp"

namespace swarmfit::inline methods {

class Branching {
 public:
  static MethodSize size(const SizeRequest& request);
  static constexpr MethodTraits kTraits{.name = "branching",
                                        .revision = 1,
                                        .share = 1,
                                        .alternates_with_polish = false,
                                        .size = size};

  Branching() = default;
  explicit Branching(MethodStart start);

  [[nodiscard]] int batch_size() const;
  RowBatch ask(const Relaxation& relaxation);
  // The back end has searched the rows. Returns the evaluations that it took.
  std::int64_t tell(const Relaxation& relaxation);
  [[nodiscard]] bool is_done(double lag) const;

  // It is empty until a point is found that meets the constraints, at least nearly.
  [[nodiscard]] const Solution& best() const { return best_; }
  // Whether it has tried every point of a problem that has nothing continuous.
  [[nodiscard]] bool is_exhaustive() const;

  // Ranges are in rungs, with one for each ladder. The point has a rung on the axis of a ladder,
  // and elsewhere a place in the unit interval.
  struct Node {
    std::vector<Range> ranges;
    std::vector<double> point;
    double bound = -infinity<double>();  // its parent's cost
    // The split that made it, and how far that moves the point. Downward is negative.
    int ladder = -1;
    double shift = 0;
    bool is_local = false;  // it stems from the best point, and not from the root

    [[nodiscard]] bool is_leaf() const;
    void serialize(auto& archive) { archive(ranges, point, bound, ladder, shift, is_local); }
  };

  void serialize(auto& archive) {
    archive(start_, stream_, gradient_, width_, tree_, local_, gains_, best_, best_point_, nodes_,
            nodes_to_best_, local_nodes_, enumerated_);
  }

 private:
  // The rise in cost for each rung that a split has moved a ladder: Benichou's pseudo-cost (1971).
  struct Gain {
    double sum = 0;
    double count = 0;

    void serialize(auto& archive) { archive(sum, count); }
  };

  void plant(const Relaxation& relaxation);
  void enumerate(const Relaxation& relaxation);
  void take_from_tree(std::size_t count);
  void take_near_best(const Relaxation& relaxation);
  RowBatch write_rows(const Relaxation& relaxation);
  void take_outcome(const Relaxation& relaxation, std::size_t row);
  void split(const Relaxation& relaxation, Node node);
  void keep(const Relaxation& relaxation, const Node& leaf, double cost);
  [[nodiscard]] double likely_gain(int ladder, double shift) const;
  [[nodiscard]] bool enumerates() const;

  std::vector<double> start_;
  Stream stream_{};
  GradientOffer gradient_;
  int width_ = 0;  // of a batch, in nodes
  // The open nodes, with the deepest last.
  std::vector<Node> tree_;
  std::vector<Node> local_;
  std::vector<Gain> gains_;  // downward and upward for each ladder, and then over all of them
  Solution best_;
  std::vector<double> best_point_;
  std::int64_t nodes_ = 0;
  std::int64_t nodes_to_best_ = 0;
  std::int64_t local_nodes_ = 0;  // since the last gain
  std::int64_t enumerated_ = 0;

  // They last only from `ask` to `tell`.
  std::vector<Node> batch_;
  RowRules rules_{};
  std::vector<RowTask> tasks_;
  std::vector<double> columns_;
  std::vector<double> points_;
  std::vector<RowOutcome> outcomes_;
};

}  // namespace swarmfit::inline methods
