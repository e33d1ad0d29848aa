#include "methods/minima_swarm.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace swarmfit::inline methods {
namespace {

// Two swarms have each size. The next two have twice as many particles, and then they start over.
constexpr int kFirstOnCpu = 64;
constexpr int kFirstOnGpu = 4096;
constexpr int kPopulationSizes = 3;
constexpr int kFewestParticles = 16;  // they fill the widest SIMD pack
constexpr double kMostNumbersInASwarm = 1 << 23;
constexpr int kIsland = 256;
constexpr int kMostEpochsAtOnce = 16;

// In the order of Hop.
constexpr std::array<double, kHops> kUsualShares{0.3, 0.3, 0.27, 0.13};

// About the evaluations in one descent.
double descent_length(int dimensions, const GradientOffer& gradient) {
  return (15.0 + std::min(dimensions, 300)) * (gradient.constraints > 0 ? 4 : 1);
}

// The proposals that a particle needs to try each coordinate about once.
double sweep_length(int dimensions) { return 10.0 + dimensions; }

// An epoch holds a few descents, unless that would keep an interrupt waiting.
int epoch_length(int dimensions, const GradientOffer& gradient) {
  constexpr double kDescents = 3;
  constexpr double kMostOperations = 3e8;
  constexpr double kShortest = 20;
  const double wanted = kDescents * descent_length(dimensions, gradient);
  return static_cast<int>(std::max(std::min(wanted, kMostOperations / gradient.work), kShortest));
}

// A GPU runs some tens of milliseconds at a time, to pay for moving the population there and back.
int epochs_at_once(int dimensions, int particles, const GradientOffer& gradient) {
  constexpr double kOperations = 2.5e11;
  const double epochs =
      kOperations / (gradient.work * epoch_length(dimensions, gradient) * particles);
  return gradient.on_gpu ? static_cast<int>(std::clamp<double>(epochs, 1, kMostEpochsAtOnce)) : 1;
}

int batch_of(int dimensions, int particles, const GradientOffer& gradient) {
  return particles * epoch_length(dimensions, gradient) *
         epochs_at_once(dimensions, particles, gradient);
}

// As many as fit in memory, with a batch that an int can count.
double most_particles(int dimensions, const GradientOffer& gradient) {
  const double countable = std::numeric_limits<int>::max() / double{kMostEpochsAtOnce} /
                           epoch_length(dimensions, gradient);
  const MeritForm form{dimensions, gradient.constraints};
  return std::clamp(kMostNumbersInASwarm / form.vectors_size(), 1.0, countable);
}

}  // namespace

MethodSize MinimaSwarm::size(const SizeRequest& request) {
  // A short run is better spent on some tens of hops than on more particles.
  constexpr double kWantedHops = 20;
  constexpr double kFewestHops = 10;
  const int n = request.dimensions;
  const GradientOffer& gradient = request.gradient;
  if (gradient.work == 0) return {.least_evaluations = infinity<double>()};
  const double descent = descent_length(n, gradient);
  const double most = most_particles(n, gradient);
  const double wanted = std::min(
      {std::ldexp(gradient.on_gpu ? kFirstOnGpu : kFirstOnCpu, request.turn / 2 % kPopulationSizes),
       request.evaluations / (kWantedHops * descent), most});
  const int particles =
      request.population
          ? static_cast<int>(std::min<double>(*request.population, most))
          : std::max(static_cast<int>(wanted) / kFewestParticles, 1) * kFewestParticles;
  const int batch = batch_of(n, particles, gradient);
  return {.population = particles,
          .least_evaluations = std::max<double>(batch, kFewestHops * descent * particles),
          .likely_evaluations = sweep_length(n) * descent * particles,
          .batch = batch};
}

MinimaSwarm::MinimaSwarm(MethodStart start)
    : box_(std::move(start.box)),
      stream_(start.stream),
      gradient_(start.gradient),
      particles_(start.population),
      vectors_(particles_.size() * form().vectors_size()) {}

int MinimaSwarm::batch_size() const {
  return batch_of(form().dimensions, static_cast<int>(particles_.size()), gradient_);
}

// Half of the proposals follow the usual shares, and half go to the kinds that have lately gained
// most for their evaluations.
Array<float, kHops> MinimaSwarm::shares(const MinimaAblation& without) const {
  constexpr double kEvaluationsForAFirstWin = 1000;  // assumed, so that no kind dies out
  std::array<double, kHops> usual = kUsualShares;
  if (without.borrowing) usual[kBorrow] = 0;
  if (without.pulls) usual[kPull] = 0;
  std::array<double, kHops> yields{};
  for (int k = 0; k < kHops; ++k) {
    if (usual[k] > 0) yields[k] = (wins_[k] + 1) / (evaluations_[k] + kEvaluationsForAFirstWin);
  }
  Array<float, kHops> result{};
  for (int k = 0; k < kHops; ++k) {
    result[k] = static_cast<float>(std::lerp(usual[k] / std::reduce(usual.begin(), usual.end()),
                                             yields[k] / std::reduce(yields.begin(), yields.end()),
                                             without.adaptive_shares ? 0 : 0.5));
  }
  return result;
}

MinimaBatch MinimaSwarm::ask(const MinimaAblation& without) {
  constexpr double kLongestDescent = 10;  // times the usual length
  constexpr float kReachRate = 0.2F;
  if (!without.restarts) restart_stale_particles();
  const auto particles = static_cast<int>(particles_.size());
  const int n = form().dimensions;
  const MinimaRules rules{
      .stream = stream_,
      .particles = particles,
      .island = without.islands ? particles : kIsland,
      .evaluations = epoch_length(n, gradient_),
      .longest_descent = static_cast<int>(kLongestDescent * descent_length(n, gradient_)),
      .shares = shares(without),
      .reach_rate = without.adaptive_reach ? 0 : kReachRate};
  return {rules, {particles_.data(), vectors_.data()}, epochs_at_once(n, particles, gradient_)};
}

void MinimaSwarm::tell() {
  constexpr double kFading = 0.8;
  for (int k = 0; k < kHops; ++k) {
    wins_[k] *= kFading;
    evaluations_[k] *= kFading;
  }
  hops_ = 0;
  for (Particle& particle : particles_) {
    hops_ += particle.hops / static_cast<double>(particles_.size());
    for (int k = 0; k < kHops; ++k) {
      wins_[k] += std::exchange(particle.wins[k], 0);
      evaluations_[k] += std::exchange(particle.evaluations[k], 0);
    }
  }
  keep_best(std::ranges::min_element(particles_, {}, &Particle::cost) - particles_.begin());
}

void MinimaSwarm::keep_best(std::size_t number) {
  const double cost = particles_[number].cost;
  if (!(cost < best_.cost)) return;
  const double resolution = gradient_.is_float32 ? kResolution<float> : kResolution<double>;
  if (cost + kLeastGain * resolution * std::abs(cost) < best_.cost) hops_to_best_ = hops_;
  const double* unit = &vectors_[number * form().vectors_size()];
  std::vector<double> x(box_.size());
  for (std::size_t d = 0; d < x.size(); ++d) {
    x[d] = box_[d].clamp(std::lerp(box_[d].lower, box_[d].upper, unit[d]));
  }
  best_ = Solution::unconstrained(std::move(x), cost);
}

void MinimaSwarm::restart_stale_particles() {
  constexpr double kStaleSweeps = 3;
  for (Particle& particle : particles_) {
    if (particle.stale > kStaleSweeps * sweep_length(form().dimensions)) {
      particle = {.hops = particle.hops, .reach = particle.reach};
    }
  }
}

// It ends once its best has lasted for a sweep, and for half as long as it took to find.
bool MinimaSwarm::is_done(double /*lag*/) const {
  return hops_ - hops_to_best_ >= std::max(sweep_length(form().dimensions), hops_to_best_ / 2);
}

}  // namespace swarmfit::inline methods
