#include "methods/branching.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "methods/integer_moves.hpp"

namespace swarmfit::inline methods {
namespace {

constexpr int kNodesOnCpu = 32;
constexpr int kNodesOnGpu = 1024;
// So many points are enumerated if nothing is continuous, and so many patterns if something is.
constexpr double kMostPoints = 1 << 16;
constexpr double kMostPatterns = 256;
constexpr double kMostNumbersInATree = 1 << 22;
// Without a gain, a finished tree is followed by so many nodes near the best for each pair of
// ladders, and an unfinished one is given up after so many for each ladder.
constexpr double kMovesOfAPair = 4;
constexpr double kNodesOfALadder = 200;
constexpr double kMostPatience = 10'000;
// A node's first descent starts at its parent's point, and the others at random ones. A single
// descent too often takes a node for infeasible.
constexpr int kDescents = 2;
constexpr int kDescentsWithoutParent = 3;

int longest_node(int dimensions, const GradientOffer& gradient) {
  return (100 + 5 * std::min(dimensions, 200)) * (gradient.constraints > 0 ? 10 : 1);
}

}  // namespace

bool Branching::Node::is_leaf() const {
  return std::ranges::all_of(ranges, [](const Range& range) { return range.width() == 0; });
}

MethodSize Branching::size(const SizeRequest& request) {
  const GradientOffer& gradient = request.gradient;
  if (gradient.work == 0) return {.least_evaluations = infinity<double>()};
  const int width = gradient.on_gpu ? kNodesOnGpu : kNodesOnCpu;
  const int longest = longest_node(request.dimensions, gradient);
  const double nodes = std::min(gradient.patterns, 10.0 * gradient.ladders);
  return {.population = width,
          .least_evaluations = 4.0 * width * longest,
          .likely_evaluations = nodes * longest / 10,
          .batch = width * longest};
}

Branching::Branching(MethodStart start)
    : start_(std::move(start.x)),
      stream_(start.stream),
      gradient_(start.gradient),
      width_(start.population) {}

int Branching::batch_size() const {
  return width_ * longest_node(static_cast<int>(start_.size()), gradient_);
}

bool Branching::enumerates() const {
  const bool is_pure = gradient_.ladders == std::ssize(start_);
  return gradient_.patterns <= (is_pure ? kMostPoints : kMostPatterns);
}

bool Branching::is_exhaustive() const {
  return gradient_.ladders == std::ssize(start_) &&
         static_cast<double>(enumerated_) == gradient_.patterns;
}

bool Branching::is_done(double /*lag*/) const {
  if (enumerates()) return static_cast<double>(enumerated_) == gradient_.patterns;
  const auto ladders = static_cast<double>(gradient_.ladders);
  const bool has_tried_moves = static_cast<double>(local_nodes_) >= kMovesOfAPair * square(ladders);
  if (nodes_ > 0 && tree_.empty() && (best_.x.empty() || has_tried_moves)) return true;
  const double patience = std::min(kNodesOfALadder * ladders, kMostPatience);
  return static_cast<double>(nodes_ - nodes_to_best_) >
         std::max(patience, static_cast<double>(nodes_to_best_));
}

RowBatch Branching::ask(const Relaxation& relaxation) {
  batch_.clear();
  if (nodes_ == 0) plant(relaxation);
  if (enumerates()) {
    enumerate(relaxation);
  } else {
    take_from_tree(best_.x.empty() ? width_ : width_ / 2);
    take_near_best(relaxation);
  }
  return write_rows(relaxation);
}

// The root, and a leaf at the start.
void Branching::plant(const Relaxation& relaxation) {
  const std::vector<Axis>& axes = relaxation.problem.axes;
  Node root{{}, start_};
  for (std::size_t d = 0; d < axes.size(); ++d) {
    root.point[d] = (start_[d] - axes[d].lower) / axes[d].width();
  }
  for (const Ladder& ladder : relaxation.ladders) {
    root.ranges.push_back({0, ladder.rungs() - 1});
    root.point[ladder.axis] = ladder.rung_at(start_[ladder.axis]);
  }
  best_point_ = root.point;
  gains_.resize(2 * root.ranges.size() + 1);
  if (!enumerates()) tree_ = {leaf_at(relaxation.ladders, root.point), root};
}

void Branching::enumerate(const Relaxation& relaxation) {
  for (; std::ssize(batch_) < width_ && static_cast<double>(enumerated_) < gradient_.patterns;
       ++enumerated_) {
    std::vector<double> point = best_point_;
    std::int64_t digits = enumerated_;
    for (const Ladder& ladder : relaxation.ladders) {
      const auto rungs = static_cast<std::int64_t>(ladder.rungs());
      point[ladder.axis] = static_cast<double>(digits % rungs);
      digits /= rungs;
    }
    batch_.push_back(leaf_at(relaxation.ladders, std::move(point)));
  }
}

// The deepest nodes lead to whole points soonest, and those with the lowest bounds to the best.
void Branching::take_from_tree(std::size_t count) {
  std::erase_if(tree_, [&](const Node& node) { return node.bound >= best_.cost; });
  const bool is_crowded =
      static_cast<double>(tree_.size() * 3 * start_.size()) > kMostNumbersInATree;
  while (!tree_.empty() && batch_.size() < count) {
    const auto next = batch_.size() % 2 == 0 || is_crowded
                          ? tree_.end() - 1
                          : std::ranges::min_element(tree_, {}, &Node::bound);
    batch_.push_back(std::move(*next));
    tree_.erase(next);
  }
}

void Branching::take_near_best(const Relaxation& relaxation) {
  std::erase_if(local_, [&](const Node& node) { return node.bound >= best_.cost; });
  // No one released node may keep the others waiting for long.
  if (std::ssize(local_) > 2 * width_) local_.erase(local_.begin(), local_.end() - 2 * width_);
  for (int fresh = 0; !best_.x.empty() && std::ssize(batch_) < width_; ++local_nodes_) {
    if (local_.empty() || fresh < width_ / 8) {
      const Draws draws(stream_, static_cast<Uint32>(nodes_), fresh++);
      batch_.push_back(node_near(relaxation.ladders, best_point_, draws));
    } else {
      batch_.push_back(std::move(local_.back()));
      local_.pop_back();
    }
  }
}

RowBatch Branching::write_rows(const Relaxation& relaxation) {
  // A relaxation only has to guide the search, and the polish finishes the best leaf.
  constexpr double kLooseTolerance = 1e-4;
  constexpr double kNoise = 1e-10;
  const std::size_t size = start_.size();
  const int longest = longest_node(static_cast<int>(size), gradient_);
  const double unit = std::min(relaxation.spread, std::abs(best_.cost));
  const bool is_pure = gradient_.ladders == std::ssize(start_);
  rules_ = {.seed = stream_.seed + stream_.row,
            .tolerance = is_pure && enumerates() ? relaxation.tolerance
                                                 : std::max(relaxation.tolerance, kLooseTolerance),
            .goal = -infinity<double>(),
            .noise = kNoise * unit,
            .least_margin = 0,
            .most_margin = 0,
            .longest_descent = longest,
            .longest_task = longest,
            .has_start = true};
  tasks_.clear();
  columns_.assign(batch_.size() * 2 * size, 0);
  points_.clear();
  outcomes_.resize(batch_.size());
  for (const Node& node : batch_) {
    double* const lower = &columns_[tasks_.size() * 2 * size];
    points_.insert(points_.end(), node.point.begin(), node.point.end());
    for (std::size_t i = 0; i < node.ranges.size(); ++i) {
      const Ladder& ladder = relaxation.ladders[i];
      const Range ends{ladder.at(node.ranges[i].lower), ladder.at(node.ranges[i].upper)};
      lower[ladder.axis] = ends.lower;
      lower[size + ladder.axis] = ends.upper;
      double& x = points_[tasks_.size() * size + ladder.axis];
      const Range& rungs = node.ranges[i];
      x = rungs.width() > 0 ? (rungs.clamp(x) - rungs.lower) / rungs.width() : 0;
    }
    const bool is_point = is_pure && node.is_leaf();
    const int descents = node.ladder < 0 && !node.is_local ? kDescentsWithoutParent : kDescents;
    tasks_.push_back({.row = static_cast<Uint32>(nodes_++),
                      .descents = is_point ? 1 : descents,
                      .evaluations = is_point ? 1 : longest,
                      .best = best_.x.empty() ? RowScore{} : RowScore{best_.cost, 0}});
  }
  return {rules_,          static_cast<int>(batch_.size()),
          tasks_.data(),   columns_.data(),
          points_.data(),  /*has_points=*/true,
          outcomes_.data()};
}

std::int64_t Branching::tell(const Relaxation& relaxation) {
  std::int64_t evaluations = 0;
  // The first nodes were the deepest, and their children should be so again.
  for (std::size_t row = batch_.size(); row-- > 0;) {
    evaluations += outcomes_[row].evaluations;
    take_outcome(relaxation, row);
  }
  return evaluations;
}

void Branching::take_outcome(const Relaxation& relaxation, std::size_t row) {
  const RowScore score = outcomes_[row].best;
  Node& node = batch_[row];
  const bool has_won = rules_.is_feasible(score) && score.cost < tasks_[row].best.cost;
  // A node that has lost rose at least to the best cost.
  if (node.ladder >= 0 && (has_won || !best_.x.empty())) {
    const double rise = (has_won ? score.cost : tasks_[row].best.cost) - node.bound;
    constexpr double kLeastShift = 0.01;
    const double gain = std::max(rise, 0.0) / std::max(std::abs(node.shift), kLeastShift);
    for (Gain* known : {&gains_[2 * node.ladder + (node.shift > 0 ? 1 : 0)], &gains_.back()}) {
      *known = {known->sum + gain, known->count + 1};
    }
  }
  if (!has_won || !(score.cost < best_.cost)) return;

  const std::size_t size = start_.size();
  node.point.assign(&points_[row * size], &points_[row * size] + size);
  for (std::size_t i = 0; i < node.ranges.size(); ++i) {
    const Ladder& ladder = relaxation.ladders[i];
    double& x = node.point[ladder.axis];
    const Range& range = node.ranges[i];
    x = range.clamp(ladder.rung_of(std::lerp(ladder.at(range.lower), ladder.at(range.upper), x)));
  }
  node.bound = score.cost;
  node.is_leaf() ? keep(relaxation, node, score.cost) : split(relaxation, std::move(node));
}

double Branching::likely_gain(int ladder, double shift) const {
  const Gain& own = gains_[2 * ladder + (shift > 0 ? 1 : 0)];
  const Gain& known = own.count > 0 ? own : gains_.back();
  return std::abs(shift) * (gains_.back().sum > 0 ? known.sum / known.count : 1);
}

// It splits the ladder that is likely to raise the bounds of both halves most.
void Branching::split(const Relaxation& relaxation, Node node) {
  constexpr double kOnARung = 1e-7;
  const double least = 1e-6 * gains_.back().sum / std::max(gains_.back().count, 1.0);
  int chosen = -1;
  double best_product = -1;
  for (int i = 0; i < std::ssize(node.ranges); ++i) {
    const double x = node.point[relaxation.ladders[i].axis];
    if (std::abs(x - std::round(x)) < kOnARung) continue;
    const double product = std::max(likely_gain(i, std::floor(x) - x), least) *
                           std::max(likely_gain(i, std::ceil(x) - x), least);
    if (product > best_product) chosen = i;
    best_product = std::max(product, best_product);
  }

  std::vector<Node>& open = node.is_local ? local_ : tree_;
  Node rounded = leaf_at(relaxation.ladders, node.point);
  rounded.bound = node.bound;
  rounded.is_local = node.is_local;
  const bool rounds = chosen < 0 || node.ladder < 0 || best_.x.empty();
  if (chosen >= 0) {
    const double x = node.point[relaxation.ladders[chosen].axis];
    node.ladder = chosen;
    Node down = node;
    down.ranges[chosen].upper = std::floor(x);
    down.shift = std::floor(x) - x;
    node.ranges[chosen].lower = std::ceil(x);
    node.shift = std::ceil(x) - x;
    if (node.shift > 0.5) std::swap(down, node);
    open.push_back(std::move(down));
    open.push_back(std::move(node));
  }
  if (rounds) open.push_back(std::move(rounded));
}

void Branching::keep(const Relaxation& relaxation, const Node& leaf, double cost) {
  // Other leaves with the same cost differ from it by the looseness of their descents.
  constexpr double kLeastGain = 1e-6;
  if (best_.x.empty() || best_.cost - cost > kLeastGain * std::abs(cost)) {
    nodes_to_best_ = nodes_;
    local_nodes_ = 0;
  }
  best_point_ = leaf.point;
  std::vector<double> x(leaf.point.size());
  for (std::size_t d = 0; d < x.size(); ++d) {
    const Axis& axis = relaxation.problem.axes[d];
    x[d] = axis.clamp(std::lerp(axis.lower, axis.upper, leaf.point[d]));
  }
  for (const Ladder& ladder : relaxation.ladders) {
    x[ladder.axis] = ladder.coordinate_of(leaf.point[ladder.axis]);
  }
  best_ = Solution::unconstrained(std::move(x), cost);
}

}  // namespace swarmfit::inline methods
