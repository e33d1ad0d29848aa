#include "methods/cmaes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/median.hpp"
#include "base/work_sharing.hpp"
#include "methods/draws.hpp"
#include "methods/vectors.hpp"

namespace swarmfit::inline methods {
namespace {

// Step sizes, as shares of a range. Beyond the longest, most samples would be reflected.
constexpr double kGlobalSigma = 0.12;
constexpr double kLeastSigmaShare = 0.1;
constexpr double kLocalSigma = 1e-3;
constexpr double kLongestStep = 0.4;
constexpr double kShortestStep = 1e-15;

// Restarts take ever larger populations, which see through deeper ripples (Auger and Hansen, 2005).
// After the largest they start small again.
constexpr int kFirstMultiple = 4;
constexpr double kGrowth = 2.5;
constexpr int kSizes = 6;
// These bound the memory and the time of one generation.
constexpr double kMostPopulation = 4096;
constexpr double kMostCoordinates = 4e6;
constexpr double kLeastGenerations = 20;

// Each block of samples costs as much again as one or two samples do.
constexpr std::size_t kLeastBlock = 8;
constexpr std::size_t kMostBlocks = 32;
constexpr std::size_t kDoublesInACacheLine = 8;

// The factor is renewed once this share of the covariance has been replaced.
constexpr double kStaleShare = 0.03;
// A run has converged once its fitness varies by no more than this share.
constexpr double kFlat = 1e-13;
// It gives up once its fitness varies by less than this share of its lag behind another search.
constexpr double kHopeless = 0.01;

// Whether the latest values of a history are no better than those a window earlier.
bool has_stagnated(std::span<const double> history, std::size_t window) {
  constexpr std::size_t kGenerationsPerCheck = 5;
  if (history.size() < 2 * window || history.size() % kGenerationsPerCheck != 0) return false;
  const std::span<const double> recent = history.last(window + window / 2);
  std::vector<double> values(recent.begin(), recent.end());
  return median_in_place(std::span(values).last(window / 2)) >=
         median_in_place(std::span(values).first(window / 2));
}

}  // namespace

int Cmaes::default_population(int dimensions) {
  return 4 + static_cast<int>(3 * std::log(std::max(dimensions, 1)));
}

int Cmaes::largest_population(int dimensions) {
  return static_cast<int>(std::clamp(kMostCoordinates / dimensions, 8.0, kMostPopulation));
}

MethodSize Cmaes::size(const SizeRequest& request) {
  const int n = request.dimensions;
  // About the generations that a run takes to converge, and the fewest that it can do with.
  const double generations = 40.0 + 8 * n;
  const double hurried = 40.0 + 6 * n;
  const double least = default_population(n);
  const double wanted = kFirstMultiple * least * std::pow(kGrowth, request.turn % kSizes);
  const double affordable = std::max(std::min(wanted, request.evaluations / hurried), least);
  const double most = largest_population(n);
  const int lambda = static_cast<int>(
      std::clamp(request.population ? *request.population : affordable, 4.0, most));
  return {lambda, kLeastGenerations * lambda, generations * lambda};
}

Cmaes::Cmaes(MethodStart start)
    : box_(std::move(start.box)),
      stream_(start.stream),
      mean_(std::move(start.x)),
      sigma_(start.is_local ? kLocalSigma : kGlobalSigma),
      covariance_(box_.size()),
      p_sigma_(box_.size()),
      p_c_(box_.size()) {
  set_parameters(start.population);
  // The smallest populations cannot see through ripples anyway, and do better to search more
  // locally, each on a scale of its own (Hansen, "Benchmarking a BI-population CMA-ES", 2009).
  if (!start.is_local &&
      start.population <= kFirstMultiple * default_population(static_cast<int>(n()))) {
    sigma_ *= std::pow(kLeastSigmaShare, Draws(stream_, ~Uint32{0}, 0).share());
  }
  // From halfway to the middle, more of the box is within reach.
  for (std::size_t d = 0; !start.is_local && d < box_.size(); ++d) {
    mean_[d] = std::midpoint(mean_[d], std::midpoint(box_[d].lower, box_[d].upper));
  }
}

// Table 1 of the tutorial.
void Cmaes::set_parameters(int lambda) {
  double positive = 0;
  double negative = 0;
  double squares = 0;
  for (int i = 1; i <= lambda; ++i) {
    const double weight = weights_.emplace_back(std::log((lambda + 1) / (2.0 * i)));
    (weight > 0 ? positive : negative) += std::abs(weight);
    if (weight > 0) squares += weight * weight;
  }
  mu_eff_ = positive * positive / squares;
  c_sigma_ = (mu_eff_ + 2) / (n() + mu_eff_ + 5);
  d_sigma_ = 1 + c_sigma_ + 2 * std::max(std::sqrt((mu_eff_ - 1) / (n() + 1)) - 1, 0.0);
  c_c_ = (4 + mu_eff_ / n()) / (n() + 4 + 2 * mu_eff_ / n());
  // A diagonal has fewer numbers to learn, and so may learn faster.
  const double speedup = covariance_.is_full() ? 1 : (n() + 2) / 3;
  c_1_ = speedup * 2 / (square(n() + 1.3) + mu_eff_);
  c_mu_ = std::min(1 - c_1_,
                   speedup * 2 * (mu_eff_ - 1.75 + 1 / mu_eff_) / (square(n() + 2) + mu_eff_));
  // The second bound keeps the covariance positive definite.
  const double alpha = std::min(1 + c_1_ / c_mu_, (1 - c_1_ - c_mu_) / (n() * c_mu_));
  for (double& weight : weights_) weight *= weight > 0 ? 1 / positive : alpha / negative;
}

std::span<const double> Cmaes::ask() {
  constexpr double kWorkOfANormal = 60;
  const std::size_t lambda = weights_.size();
  for (Vector* table : {&x_, &y_, &z_}) table->resize(lambda * box_.size());
  const double work = kWorkOfANormal * n() + 2.0 * static_cast<double>(covariance_.entries());
  share_loop(lambda, work * batch_size(), [this](std::size_t first, std::size_t last) {
    for (std::size_t k = first; k < last; ++k) draw_sample(k);
  });
  return x_;
}

// A sample outside the box is reflected, and the update then sees the step that it really took.
void Cmaes::draw_sample(std::size_t k) {
  const std::span<double> x = row(x_, k);
  const std::span<double> y = row(y_, k);
  const std::span<double> z = row(z_, k);
  Draws(stream_, generation(), k).fill_normal(z);
  covariance_.multiply(z, y);
  bool was_reflected = false;
  for (std::size_t d = 0; d < x.size(); ++d) {
    const double aim = mean_[d] + sigma_ * y[d] * box_[d].width();
    x[d] = reflect(box_[d], aim);
    if (x[d] == aim) continue;
    y[d] = (x[d] - mean_[d]) / box_[d].width() / sigma_;
    was_reflected = true;
  }
  if (was_reflected) covariance_.solve(y, z);
}

void Cmaes::whiten(std::span<double> x) const {
  for (std::size_t d = 0; d < x.size(); ++d) x[d] = (x[d] - mean_[d]) / box_[d].width() / sigma_;
  covariance_.solve(x, x);
}

void Cmaes::unwhiten(std::span<double> z, double reach) const {
  const double scale = sigma_ * std::min(reach * std::sqrt(n()) / norm(z), 1.0);
  Vector y(z.size());
  covariance_.multiply(z, y);
  for (std::size_t d = 0; d < z.size(); ++d) z[d] = mean_[d] + scale * y[d] * box_[d].width();
}

void Cmaes::set_distribution(double sigma, std::span<const double> covariance) {
  sigma_ = sigma;
  if (covariance.empty()) return;
  covariance_.assign(covariance);
  if (!covariance_.factorize()) covariance_ = Covariance(box_.size());
}

void Cmaes::keep_deviation(std::size_t d, double least) {
  const double factor = least / (sigma_ * covariance_.deviation(d) * box_[d].width());
  if (factor > 1) covariance_.stretch(d, factor);
}

void Cmaes::replace(std::size_t sample, std::span<const double> x) {
  if (x_.empty()) ask();
  const std::span<double> y = row(y_, sample);
  for (std::size_t d = 0; d < y.size(); ++d) y[d] = (x[d] - mean_[d]) / box_[d].width() / sigma_;
  covariance_.solve(y, row(z_, sample));
}

bool Cmaes::tell(std::span<const double> fitness) {
  if (x_.empty()) ask();
  std::vector<std::pair<double, std::size_t>> order(fitness.size());
  for (std::size_t k = 0; k < order.size(); ++k) order[k] = {fitness[k], k};
  std::ranges::sort(order);
  best_fitness_.push_back(order.front().first);
  median_fitness_.push_back(order[order.size() / 2].first);
  Vector weights(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) weights[order[i].second] = weights_[i];

  const std::size_t size = box_.size();
  const std::span<double> sums = recombine(weights);
  const std::span<const double> y_w = sums.first(size);
  for (std::size_t d = 0; d < size; ++d) mean_[d] += sigma_ * y_w[d] * box_[d].width();
  follow_paths(y_w, sums.subspan(size, size));

  const std::span<double> change = sums.subspan(2 * size);
  covariance_.add_outer(c_1_, p_c_, change);
  covariance_.update(1 - c_1_ - c_mu_ * std::reduce(weights_.begin(), weights_.end()), change);
  sigma_ = std::min(sigma_, kLongestStep / covariance_.largest_deviation());
  const auto gap = static_cast<std::size_t>(std::max(kStaleShare / (c_1_ + c_mu_), 1.0));
  if (generation() % gap == 0) is_degenerate_ = !covariance_.factorize();
  return true;
}

// Returns y_w and z_w, the weighted means of the better steps, and then the rank-mu update. Threads
// sum fixed blocks of samples, so that the order of the sums does not depend on their number.
std::span<double> Cmaes::recombine(std::span<const double> weights) {
  const std::size_t size = box_.size();
  const std::size_t width = 2 * size + covariance_.entries();
  const std::size_t blocks = std::clamp<std::size_t>(weights.size() / kLeastBlock, 1, kMostBlocks);
  // Each block's sums have cache lines of their own.
  const std::size_t stride = width + kDoublesInACacheLine;
  sums_.resize(blocks * stride);
  // A reflected step can be far too long for the distribution, and is clipped (Hansen, 2011).
  const double longest = std::sqrt(n()) + 2 * n() / (n() + 2);
  const auto add_sample = [&](std::size_t k, std::span<double> sums) {
    const double length = norm(row(z_, k));
    if (length == 0) return;
    const double scale = weights[k] > 0 ? std::min(longest / length, 1.0) : std::sqrt(n()) / length;
    covariance_.add_outer(c_mu_ * weights[k] * scale * scale, row(y_, k), sums.subspan(2 * size));
    if (weights[k] <= 0) return;
    axpy(weights[k] * scale, row(y_, k).data(), sums.first(size));
    axpy(weights[k] * scale, row(z_, k).data(), sums.subspan(size, size));
  };
  const auto sum_blocks = [&](std::size_t first, std::size_t last) {
    for (std::size_t block = first; block < last; ++block) {
      const std::span sums(&sums_[block * stride], width);
      std::ranges::fill(sums, 0);
      const std::size_t end = weights.size() * (block + 1) / blocks;
      for (std::size_t k = weights.size() * block / blocks; k < end; ++k) add_sample(k, sums);
    }
  };
  const auto join_blocks = [&](std::size_t first, std::size_t last) {
    for (std::size_t block = 1; block < blocks; ++block) {
      axpy(1, &sums_[block * stride + first], {&sums_[first], last - first});
    }
  };
  share_loop(blocks, 2.0 * static_cast<double>(width * weights.size()), std::cref(sum_blocks));
  share_loop(width, 4.0 * static_cast<double>(width * blocks), std::cref(join_blocks));
  return {sums_.data(), width};
}

// The two evolution paths, and cumulative step-size adaptation.
void Cmaes::follow_paths(std::span<const double> y_w, std::span<const double> z_w) {
  const auto cumulate = [&](Vector& path, double c, std::span<const double> step, bool is_on) {
    const double gain = is_on ? std::sqrt(c * (2 - c) * mu_eff_) : 0;
    for (std::size_t d = 0; d < path.size(); ++d) path[d] = (1 - c) * path[d] + gain * step[d];
  };
  cumulate(p_sigma_, c_sigma_, z_w, true);
  const double chi_n = std::sqrt(n()) * (1 - 1 / (4 * n()) + 1 / (21 * n() * n()));
  const double relative_length = norm(p_sigma_) / chi_n;
  // While sigma is far too small, p_c would stretch the covariance in its place.
  const bool h_sigma = relative_length <= std::sqrt(1 - std::pow(1 - c_sigma_, 2 * generation())) *
                                              (1.4 + 2 / (n() + 1));
  cumulate(p_c_, c_c_, y_w, h_sigma);
  sigma_ *= std::exp(std::min(c_sigma_ / d_sigma_ * (relative_length - 1), 1.0));
}

bool Cmaes::is_done(double lag) const {
  if (is_degenerate_ || sigma_ * covariance_.largest_deviation() < kShortestStep) return true;
  // The tutorial's window for a flat fitness.
  const std::size_t window = 10 + 30 * box_.size() / weights_.size();
  if (generation() <= window) return false;
  const auto [lowest, highest] = std::ranges::minmax(std::span(best_fitness_).last(window));
  const double spread = std::max(highest, median_fitness_.back()) - lowest;
  return spread <= kFlat * std::abs(lowest) || std::isinf(lowest) || spread < kHopeless * lag ||
         (has_stagnated(best_fitness_, 3 * window) && has_stagnated(median_fitness_, 3 * window));
}

}  // namespace swarmfit::inline methods
