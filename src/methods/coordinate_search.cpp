#include "methods/coordinate_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "portable/methods/motion.hpp"
#include "portable/methods/topology.hpp"

namespace swarmfit::inline methods {
namespace {

// Each coordinate's swarm is scattered twice, and then makes a few moves.
constexpr std::size_t kScatters = 2;
constexpr std::size_t kSteps = 8;
constexpr int kUsualParticles = 16;
constexpr int kLeastParticles = 3;
constexpr int kMostParticles = 256;

// The coordinates of a group are at least this far apart, since neighbours often share terms.
constexpr std::size_t kLeastSpacing = 8;
constexpr std::size_t kMostTogether = 8;
constexpr std::size_t kMostCoordinatesInABatch = 4'000'000;

// The moves only refine what the scatters found, so they start slowly and lose speed quickly.
constexpr double kFirstSpeed = 0.005;
constexpr double kInertia = 0.5;
constexpr Motion<double> kMotion{kInertia, 0, kInertia, 0, 1.5, 1.5};
constexpr double kLongestToShortestJump = 300;

}  // namespace

MethodSize CoordinateSearch::size(const SizeRequest& request) {
  const int particles =
      std::clamp(request.population.value_or(kUsualParticles), kLeastParticles, kMostParticles);
  const double sweep = static_cast<double>(kSteps) * particles * request.dimensions;
  return {particles, sweep, sweep};
}

CoordinateSearch::CoordinateSearch(MethodStart start)
    : box_(std::move(start.box)),
      stream_(start.stream),
      particles_(start.population),
      context_(std::move(start.x)),
      candidate_(context_) {
  const std::size_t n = box_.size();
  const std::size_t affordable = kMostCoordinatesInABatch / (n * particles_);
  const std::size_t together =
      std::clamp<std::size_t>(std::min(n / kLeastSpacing, affordable), 1, kMostTogether);
  groups_ = (n - 1) / together + 1;
  begin_group();
}

void CoordinateSearch::begin_group() {
  step_ = 0;
  swarms_.clear();
  const std::vector<double> zeros(particles_);
  for (std::size_t d = group_; group_ < groups_ && d < box_.size(); d += groups_) {
    swarms_.push_back({d, zeros, zeros, zeros, std::vector(particles_, infinity<double>())});
  }
}

std::span<const double> CoordinateSearch::ask() {
  if (!candidate_.empty()) return candidate_;
  const std::size_t n = context_.size();
  while (points_.size() < batch_size() * n)
    points_.insert(points_.end(), context_.begin(), context_.end());
  points_.resize(batch_size() * n);
  // The copies still have the last group's trial values.
  for (std::size_t d = group_ - 1; step_ == 0 && group_ > 0 && d < n; d += groups_) {
    for (std::size_t at = d; at < points_.size(); at += n) points_[at] = context_[d];
  }
  double* point = points_.data();
  for (Swarm& swarm : swarms_) {
    Draws draws(stream_, step_, swarm.coordinate);
    step_ < kScatters ? scatter(swarm, draws) : fly(swarm, draws);
    for (const double position : swarm.positions)
      std::exchange(point, point + n)[swarm.coordinate] = position;
  }
  return points_;
}

// The first scatter covers the range evenly. Nothing says how far off the next basin is, so the
// second jumps from the best place so far, and gives every length the same chance.
void CoordinateSearch::scatter(Swarm& swarm, Draws& draws) const {
  const Range& range = box_[swarm.coordinate];
  const bool has_gained = swarm.best_fitness[swarm.leader()] < context_fitness_;
  const double centre = has_gained ? swarm.bests[swarm.leader()] : context_[swarm.coordinate];
  for (int p = 0; p < particles_; ++p) {
    // Each particle has a slice of its own, so that no gap is left.
    const double share = (p + draws.share()) / particles_;
    const double side = 2 * share - 1;
    const double jump =
        std::copysign(std::pow(kLongestToShortestJump, std::abs(side) - 1) / 2, side);
    swarm.positions[p] = reflect(
        range, step_ == 0 ? range.lower + share * range.width() : centre + jump * range.width());
  }
}

void CoordinateSearch::fly(Swarm& swarm, Draws& draws) const {
  const Range& range = box_[swarm.coordinate];
  for (int p = 0; p < particles_; ++p) {
    Coordinate<double> now{swarm.positions[p], swarm.velocities[p]};
    if (step_ == kScatters)
      now = {swarm.bests[p], kFirstSpeed * range.width() * draws.signed_share()};
    const int guide =
        Neighbourhood({Topology::ring, particles_, {}, 0}, p).guide(swarm.best_fitness.data(), p);
    now = move(kMotion, kInertia, Boundary::reflect, {range.lower, range.upper, range.width()}, now,
               swarm.bests[p], swarm.bests[guide], draws.word());
    swarm.positions[p] = now.position;
    swarm.velocities[p] = now.velocity;
  }
}

bool CoordinateSearch::tell(std::span<const double> fitness) {
  if (!candidate_.empty()) {
    if (fitness[0] < context_fitness_) context_ = candidate_;
    context_fitness_ = std::min(context_fitness_, fitness[0]);
    candidate_.clear();
    return false;
  }
  auto next = fitness.begin();
  for (Swarm& swarm : swarms_) {
    for (int p = 0; p < particles_; ++p, ++next) {
      if (*next > swarm.best_fitness[p]) continue;
      swarm.best_fitness[p] = *next;
      swarm.bests[p] = swarm.positions[p];
    }
  }
  if (++step_ < kSteps) return false;
  end_group();
  return true;
}

// The context takes the largest gain. All the gains together make the candidate.
void CoordinateSearch::end_group() {
  const auto fitness_of = [](const Swarm& swarm) { return swarm.best_fitness[swarm.leader()]; };
  std::erase_if(swarms_, [&](const Swarm& swarm) { return fitness_of(swarm) >= context_fitness_; });
  if (swarms_.size() > 1) {
    candidate_ = context_;
    for (const Swarm& swarm : swarms_) candidate_[swarm.coordinate] = swarm.bests[swarm.leader()];
  }
  if (!swarms_.empty()) {
    const Swarm& best = *std::ranges::min_element(swarms_, {}, fitness_of);
    context_[best.coordinate] = best.bests[best.leader()];
    context_fitness_ = fitness_of(best);
  }
  ++group_;
  begin_group();
}

}  // namespace swarmfit::inline methods
