#include "methods/pareto/front_swarm.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"

namespace swarmfit::pareto {
namespace {

// Fewer leaders search badly, so a small front is chosen from this many at the end.
constexpr std::size_t kFewestLeaders = 100;
constexpr std::size_t kNearestKept = 20;
constexpr std::size_t kFormerKept = 50;
constexpr std::size_t kSamplesKept = 32;

// The front has grown once its gains add up to this share of its box. A box that moves counts too.
constexpr double kGrowth = 2e-4;
constexpr double kGrowthOfAShift = 0.01;
// After so many patiences it must grow ever more, so that estimated gains cannot keep it going.
constexpr double kPatiencesOfYouth = 4;
// It has stalled after so many trials without that. Whole numbers add some by their bits, squared.
constexpr double kPatience = 1000;
constexpr double kPatienceOfADimension = 120;
constexpr double kPatienceOfBits = 30;
constexpr double kMostPatience = 1e5;
// And it waits for at least this share of the trials that it took to get there.
constexpr double kPatienceOfThePast = 0.2;
// The long moves have their full shares after this part of the patience.
constexpr double kPatienceUntilIdle = 0.3;

}  // namespace

FrontSwarm::FrontSwarm(SwarmRules rules)
    : rules_(std::move(rules)), front_(rules_.objectives, std::max(rules_.points, kFewestLeaders)) {
  double bits = 0;
  for (std::size_t d = 0; d < rules_.box.size(); ++d) {
    const Dimension& range = rules_.box[d];
    if (range.width() == 0) continue;
    free_.push_back(d);
    has_continuous_ = has_continuous_ || !range.is_discrete();
    bits += range.is_discrete() ? std::log2(range.cells()) : 0;
  }
  // A trial without a descent is cheaper.
  const double of_bits = kPatienceOfBits * square(has_continuous_ ? bits / 2 : bits);
  const double of_dimensions = kPatienceOfADimension * static_cast<double>(free_.size());
  // Each leader of a large front has a few turns.
  const double of_leaders = 2 * static_cast<double>(rules_.points);
  least_patience_ =
      free_.empty()
          ? 1
          : std::min(std::max(kPatience + of_dimensions + of_bits, of_leaders), kMostPatience);
  shares_ = Shares(free_.size());
  spreads_.fill(1);
}

// The work of one leader grows about threefold with each objective, until it is estimated.
int FrontSwarm::threads_for_leaders(std::size_t count) const {
  constexpr double kLeastWork = 1000;
  const double work =
      kLeastWork * std::pow(3, std::min<std::size_t>(rules_.objectives, kMostExactObjectives) - 1);
  return threads_for(work * static_cast<double>(count), rules_.threads);
}

Proposal FrontSwarm::propose(Move move, std::uint64_t number) const {
  if (number == 0 || free_.empty()) return {Move::scatter, rules_.start};
  const Mover mover(rules_.box, free_, Draws(rules_.stream, number >> 32U, number));
  Proposal proposal =
      Proposer({front_, nearest_, former_, rules_.is_black_box}, mover).propose(move, rules_.start);
  // An aim needs the sizes of the objectives, which the first round measures.
  if (rounds_ == 0 || (!has_continuous_ && move != Move::sweep)) proposal.descent = Descent::none;
  return proposal;
}

std::vector<Proposal> FrontSwarm::ask(std::size_t count) {
  const bool has_points = !front_.leaders().empty() || !nearest_.empty();
  std::vector<Proposal> proposals(count);
  for (Proposal& each : proposals) each.move = has_points ? shares_.next() : Move::scatter;
  in_parallel(count, threads_for_leaders(count), [&](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k)
      proposals[k] = propose(proposals[k].move, asked_ + k);
  });
  asked_ += count;
  return proposals;
}

double FrontSwarm::note_infeasible(const Trial& trial) {
  const auto place = std::ranges::lower_bound(nearest_, trial.violation, {}, &Trial::violation);
  const bool is_nearest = place == nearest_.begin() && !nearest_.empty();
  const double gain = is_nearest ? 1 - trial.violation / place->violation : 0;
  if (place == nearest_.end() || place->x != trial.x) nearest_.insert(place, trial);
  if (nearest_.size() > kNearestKept) nearest_.pop_back();
  return gain;
}

double FrontSwarm::take(const Trial& trial) {
  if (trial.has_failed()) return 0;
  if (samples_.size() < kSamplesKept) samples_.push_back(trial.objectives);
  const bool is_first = front_.leaders().empty();
  if (!trial.is_feasible()) return is_first ? note_infeasible(trial) : 0;
  const double gain = front_.offer(trial);
  if (!is_first) return std::min(gain, 1.0);
  nearest_.clear();
  measure_spreads();
  front_.rescale(spreads_, 1);
  return 1;
}

// The first pass finds the ends, and with them the box in which the second one judges.
void FrontSwarm::adopt(std::span<const Trial> trials) {
  for (int pass = 0; pass < 2; ++pass) {
    for (const Trial& trial : trials) take(trial);
    measure_spreads();
    front_.rescale(spreads_, threads_for_leaders(front_.leaders().size()));
    if (trials.empty()) return;
  }
}

void FrontSwarm::tell(Move move, const Trial& trial, double price) {
  const double gain = take(trial);
  shares_.note(move, gain, price, trial.is_feasible());
  growth_ += gain;
  ++told_;
  if (gain == 0) return;
  if (former_.size() == kFormerKept) former_.erase(former_.begin());
  former_.push_back(trial.x);
}

// Between the quartiles, unless those are equal.
void FrontSwarm::measure_spreads() {
  for (std::size_t i = 0; i < rules_.objectives && !samples_.empty(); ++i) {
    std::vector<double> values;
    values.reserve(samples_.size());
    for (const std::vector<double>& sample : samples_) values.push_back(sample[i]);
    std::ranges::sort(values);
    const std::size_t quarter = values.size() / 4;
    for (const double spread : {std::abs(values[0]), values.back() - values[0],
                                values[values.size() - 1 - quarter] - values[quarter]}) {
      if (std::isnormal(spread)) spreads_[i] = spread;
    }
  }
}

void FrontSwarm::end_round() {
  measure_spreads();
  growth_ +=
      kGrowthOfAShift * front_.rescale(spreads_, threads_for_leaders(front_.leaders().size()));
  shares_.end_round({rules_.is_black_box, has_continuous_, !front_.leaders().empty(),
                     std::min(share_of_stall(kPatienceUntilIdle), 1.0)});
  ++rounds_;
  const double age = static_cast<double>(told_) / (kPatiencesOfYouth * least_patience_);
  if (growth_ < kGrowth * std::pow(std::max(age, 1.0), 3)) return;
  growth_ = 0;
  told_at_growth_ = told_;
}

double FrontSwarm::share_of_stall(double patience) const {
  const double wanted =
      std::max(least_patience_, kPatienceOfThePast * static_cast<double>(told_at_growth_));
  return static_cast<double>(told_ - told_at_growth_) / (patience * wanted);
}

}  // namespace swarmfit::pareto
