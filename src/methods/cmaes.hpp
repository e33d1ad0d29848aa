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
  static MethodSize size(const SizeRequest& request);
  static constexpr MethodTraits kTraits{
      .name = "cma-es", .revision = 1, .share = 3, .alternates_with_polish = false, .size = size};

  Cmaes() = default;
  explicit Cmaes(MethodStart start);

  [[nodiscard]] int batch_size() const { return static_cast<int>(weights_.size()); }
  std::span<const double> ask();
  bool tell(std::span<const double> fitness);
  [[nodiscard]] bool is_done(double lag) const;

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

  // The samples, from `ask` to `tell`: x = mean + sigma * y, and y = A z.
  Vector x_;
  Vector y_;
  Vector z_;
  Vector sums_;  // for `recombine`
};

}  // namespace swarmfit::inline methods
