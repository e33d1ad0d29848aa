// CMA-ES, for narrow valleys in any direction, for kinks, and with a large population for ripples
// on a larger slope. It is the active variant, with the symbols and the default parameters of
// Hansen, "The CMA Evolution Strategy: A Tutorial" (2016). Steps are in units of each range.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "methods/covariance.hpp"
#include "methods/method.hpp"

namespace swarmfit::inline methods {

class Cmaes {
 public:
  // The tutorial's population, which is the least that serves so many dimensions.
  static int default_population(int dimensions);
  static int largest_population(int dimensions);
  static MethodSize size(const SizeRequest& request);
  static constexpr MethodTraits kTraits{
      .name = "cma-es", .revision = 1, .share = 3, .alternates_with_polish = false, .size = size};

  Cmaes() = default;
  explicit Cmaes(MethodStart start);

  [[nodiscard]] int batch_size() const { return static_cast<int>(weights_.size()); }
  std::span<const double> ask();
  bool tell(std::span<const double> fitness);
  [[nodiscard]] bool is_done(double lag) const;

  [[nodiscard]] const std::vector<double>& mean() const { return mean_; }
  // Between a point and the standard normal numbers that would draw it. `unwhiten` first shortens
  // them to `reach` times their usual length.
  void whiten(std::span<double> x) const;
  void unwhiten(std::span<double> z, double reach) const;

  // Before the first `ask`. The covariance is a whole matrix, or empty for the identity.
  void set_distribution(double sigma, std::span<const double> covariance);
  // Before an `ask`. Raises the standard deviation along a dimension to at least this.
  void keep_deviation(std::size_t d, double least);
  // Before a `tell`. Puts a point of the caller's in a sample's place (Hansen, 2011).
  void replace(std::size_t sample, std::span<const double> x);

  void serialize(auto& archive) {
    archive(box_, stream_, weights_, mu_eff_, c_sigma_, d_sigma_, c_c_, c_1_, c_mu_, mean_, sigma_,
            covariance_, p_sigma_, p_c_, is_degenerate_, best_fitness_, median_fitness_);
  }

 private:
  using Vector = std::vector<double>;

  [[nodiscard]] double n() const { return static_cast<double>(box_.size()); }
  [[nodiscard]] std::size_t generation() const { return best_fitness_.size(); }
  [[nodiscard]] std::span<double> row(Vector& table, std::size_t sample) const {
    return std::span(table).subspan(sample * box_.size(), box_.size());
  }

  void set_parameters(int lambda);
  void draw_sample(std::size_t k);
  std::span<double> recombine(std::span<const double> weights);
  void follow_paths(std::span<const double> y_w, std::span<const double> z_w);

  std::vector<Range> box_;
  Stream stream_{};

  Vector weights_;  // from the best sample to the worst, where they are negative
  double mu_eff_ = 0;
  double c_sigma_ = 0;
  double d_sigma_ = 0;
  double c_c_ = 0;
  double c_1_ = 0;
  double c_mu_ = 0;

  Vector mean_;
  double sigma_ = 0;
  Covariance covariance_;
  Vector p_sigma_;
  Vector p_c_;
  bool is_degenerate_ = false;
  Vector best_fitness_;  // of each generation
  Vector median_fitness_;

  // The samples, from `ask` to `tell`: x = mean + sigma * y, and y = A z. They are not saved, and
  // are drawn again if they are missing.
  Vector x_;
  Vector y_;
  Vector z_;
  Vector sums_;  // for `recombine`
};

}  // namespace swarmfit::inline methods
