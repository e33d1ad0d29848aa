// A bare-bones swarm (Kennedy, 2003): a particle has no velocity, and is drawn around its guide.
// The guide is fully informed: a weighted mean of the better half of the personal bests. The size
// and shape of the draws follow those bests by the rules of CMA-ES (Hansen and Ostermeier, 2001).
#include "apps/minimize/shaped_swarm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "apps/minimize/ellipsoid.hpp"
#include "base/median.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::minimization {
namespace {

using Vector = std::vector<double>;

// Shares of a range.
constexpr double kLongestStep = 0.4;
constexpr double kShortestStep = 1e-15;

double length_of(std::span<const double> v) {
  return std::sqrt(std::inner_product(v.begin(), v.end(), v.begin(), 0.0));
}

// Ties go to the lowest index.
std::vector<int> order_of(const Vector& ranks) {
  std::vector<int> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int p) { return std::pair(ranks[p], p); });
  return order;
}

// How much an iteration changes each thing that the swarm learns.
struct Rates {
  Rates(double n, int particles, bool turns) : weights(particles) {
    double sum = 0;
    double squares = 0;
    double worse_sum = 0;
    for (int place = 0; place < particles; ++place) {
      const double weight = weights[place] = std::log((particles + 1) / (2.0 * place + 2));
      (weight > 0 ? sum : worse_sum) += std::abs(weight);
      if (weight > 0) squares += weight * weight;
    }
    voices = sum * sum / squares;
    drift = (voices + 2) / (n + voices + 5);
    step = drift / (1 + drift + 2 * std::max(std::sqrt((voices - 1) / (n + 1)) - 1, 0.0));
    heading = (4 + voices / n) / (n + 4 + 2 * voices / n);
    // A diagonal has less to learn.
    const double haste = turns ? 1 : (n + 2) / 3;
    from_heading = haste * 2 / (square(n + 1.3) + voices);
    from_bests = std::min(1 - from_heading,
                          haste * 2 * (voices - 1.75 + 1 / voices) / (square(n + 2) + voices));
    // The second bound keeps the covariance positive.
    const double repulsion =
        std::min(1 + from_heading / from_bests, (1 - from_heading - from_bests) / (n * from_bests));
    fading = 1 - from_heading - from_bests * (1 - repulsion);
    for (double& weight : weights) weight *= weight > 0 ? 1 / sum : repulsion / worse_sum;
  }

  Vector weights;  // from the best particle to the worst, where they are negative
  double voices;   // the number of equal weights that would average as well
  double drift;
  double step;
  double heading;
  double from_heading;
  double from_bests;
  double fading;
};

class ShapedSwarm {
 public:
  ShapedSwarm(Probe& probe, ShapedStart start)
      : probe_(probe),
        frame_(probe.frame()),
        n_(frame_.dimensions()),
        particles_(start.particles),
        memory_(start.memory),
        rival_(start.rival),
        guide_(std::move(start.guide)),
        step_(start.step),
        shape_(n_),
        rates_(n_, particles_, shape_.turns()),
        positions_(static_cast<std::size_t>(particles_) * n_),
        ranks_(particles_),
        bests_(positions_.size()),
        best_ranks_(particles_, infinity<double>()),
        ages_(particles_),
        drift_(n_),
        heading_(n_),
        shaped_(n_),
        round_(n_) {}

  void fly(Draws& draws) {
    const checkpoint::Kept kept(probe_.observer().checkpoint, "shaped", 0, probe_, draws, guide_,
                                step_, shape_, bests_, best_ranks_, ages_, drift_, heading_,
                                leading_, middling_);
    do {
      probe_.observer().offer_save();
      move(draws);
      if (!probe_.rank(positions_, ranks_)) return;
      remember();
      learn();
      probe_.finish_iteration();
    } while (shape_.refactor() && !has_settled());
  }

 private:
  [[nodiscard]] std::span<double> row(Vector& table, std::size_t particle) const {
    return std::span(table).subspan(particle * n_, n_);
  }

  void move(Draws& draws) {
    for (int p = 0; p < particles_; ++p) {
      draws.fill_normal(round_);
      shape_.stretch(round_, shaped_);
      const std::span<double> position = row(positions_, p);
      for (int d = 0; d < n_; ++d) {
        position[d] = frame_.reflect(d, guide_[d] + step_ * shaped_[d] * frame_.range(d));
      }
    }
  }

  // A best that lasted for ever would tie the swarm to the first deep ripple that it met.
  void remember() {
    for (int p = 0; p < particles_; ++p) {
      if (ranks_[p] > best_ranks_[p] && ++ages_[p] < memory_) continue;
      std::ranges::copy(row(positions_, p), row(bests_, p).begin());
      best_ranks_[p] = ranks_[p];
      ages_[p] = 0;
    }
  }

  // Leaves the step from the guide to a place in `shaped_` and `round_`, and returns its length.
  double measure_step(std::span<const double> place) {
    for (int d = 0; d < n_; ++d) shaped_[d] = (place[d] - guide_[d]) / frame_.range(d) / step_;
    shape_.unstretch(shaped_, round_);
    return length_of(round_);
  }

  // The better personal bests attract the guide and the shape. The worse positions repel the shape.
  void learn() {
    const std::vector<int> by_best = order_of(best_ranks_);
    const std::vector<int> by_position = order_of(ranks_);
    leading_.push_back(ranks_[by_position.front()]);
    middling_.push_back(ranks_[by_position[particles_ / 2]]);

    // An old best can lie far outside the present shape, and must not tear it.
    const double longest = std::sqrt(n_) + 2.0 * n_ / (n_ + 2);
    Vector shift(n_);
    Vector round_shift(n_);
    shape_.fade(rates_.fading);
    for (int place = 0; place < particles_; ++place) {
      const double weight = rates_.weights[place];
      const double length = measure_step(weight > 0 ? row(bests_, by_best[place])
                                                    : row(positions_, by_position[place]));
      if (length == 0) continue;
      const double cut = weight > 0 ? std::min(longest / length, 1.0) : std::sqrt(n_) / length;
      shape_.lean_toward(shaped_, rates_.from_bests * weight * cut * cut);
      for (int d = 0; weight > 0 && d < n_; ++d) {
        shift[d] += weight * cut * shaped_[d];
        round_shift[d] += weight * cut * round_[d];
      }
    }
    for (int d = 0; d < n_; ++d) guide_[d] += step_ * shift[d] * frame_.range(d);
    follow_guide(shift, round_shift);
  }

  // A guide that keeps its direction lengthens the steps, and stretches the shape along it.
  void follow_guide(const Vector& shift, const Vector& round_shift) {
    const auto blend = [&](Vector& path, double rate, const Vector& latest, double share) {
      const double gain = share * std::sqrt(rate * (2 - rate) * rates_.voices);
      for (int d = 0; d < n_; ++d) path[d] = (1 - rate) * path[d] + gain * latest[d];
    };
    blend(drift_, rates_.drift, round_shift, 1);
    const double aimless_length = std::sqrt(n_) * (1 - 0.25 / n_ + 1 / (21.0 * n_ * n_));
    const double persistence = length_of(drift_) / aimless_length;
    // While the steps are far too short, the heading would stretch the shape in their place.
    const double warmth = std::sqrt(1 - std::pow(1 - rates_.drift, 2 * leading_.size()));
    const bool is_rushing = persistence > warmth * (1.4 + 2.0 / (n_ + 1));
    blend(heading_, rates_.heading, shift, is_rushing ? 0 : 1);
    shape_.lean_toward(heading_, rates_.from_heading);
    step_ *= std::exp(std::min(rates_.step * (persistence - 1), 1.0));
    step_ = std::min(step_, kLongestStep / shape_.extent());
  }

  [[nodiscard]] bool has_settled() const {
    if (step_ * shape_.extent() < kShortestStep) return true;
    const std::size_t window = 10 + 30 * n_ / particles_;
    if (leading_.size() <= window) return false;
    const auto [lowest, highest] = std::ranges::minmax(std::span(leading_).last(window));
    const double spread = std::max(highest, middling_.back()) - lowest;
    const bool is_flat = spread <= 1e-13 * std::abs(lowest) || std::isinf(lowest);
    const bool is_beaten = spread < 0.01 * (probe_.best().rank - rival_);
    return is_flat || is_beaten ||
           (is_idle(leading_, 3 * window) && is_idle(middling_, 3 * window));
  }

  static bool is_idle(std::span<const double> history, std::size_t window) {
    if (history.size() < 2 * window || history.size() % 5 != 0) return false;
    Vector latest(history.end() - static_cast<std::ptrdiff_t>(window + window / 2), history.end());
    return median_in_place(std::span(latest).last(window / 2)) >=
           median_in_place(std::span(latest).first(window / 2));
  }

  Probe& probe_;
  const Frame& frame_;
  int n_;
  int particles_;
  int memory_;
  double rival_;
  Vector guide_;
  double step_;
  Ellipsoid shape_;
  Rates rates_;
  Vector positions_;
  Vector ranks_;
  Vector bests_;
  Vector best_ranks_;
  std::vector<int> ages_;
  Vector drift_;    // the guide's recent shifts, with the shape taken out
  Vector heading_;  // the same as they were
  Vector leading_;  // each iteration's best rank
  Vector middling_;
  Vector shaped_;
  Vector round_;
};

}  // namespace

void fly_shaped_swarm(Probe& probe, Draws& draws, ShapedStart start) {
  ShapedSwarm(probe, std::move(start)).fly(draws);
}

}  // namespace swarmfit::minimization
