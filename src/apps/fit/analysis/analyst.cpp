#include "apps/fit/analysis/analyst.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "apps/fit/losses.hpp"
#include "apps/fit/refiner.hpp"
#include "base/parallel.hpp"

namespace swarmfit::fit {
namespace {

constexpr double kNormalQuantile = 1.959963984540054;

// Student's t at 97.5%, by the series 26.7.5 of Abramowitz and Stegun, which is good to four digits
// beyond the table.
double student_quantile(double freedom) {
  constexpr std::array kFirst{12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912};
  if (freedom < 1) return not_a_number();
  if (freedom <= kFirst.size()) return kFirst.at(static_cast<std::size_t>(freedom) - 1);
  const double z = square(kNormalQuantile);
  const std::array terms{1.0, (z + 1) / 4, ((5 * z + 16) * z + 3) / 96,
                         (((3 * z + 19) * z + 17) * z - 15) / 384,
                         ((((79 * z + 776) * z + 1482) * z - 1920) * z - 945) / 92160};
  double sum = 0;
  for (std::size_t i = terms.size(); i-- > 0;) sum = sum / freedom + terms[i];
  return kNormalQuantile * sum;
}

std::vector<double> at_places(std::span<const double> column, std::span<const std::size_t> places) {
  std::vector<double> picked(places.size());
  std::ranges::transform(places, picked.begin(), [&](std::size_t i) { return column[i]; });
  return picked;
}

}  // namespace

void Scatter::add(const Scatter& other) {
  for (double Scatter::* sum : {&Scatter::points, &Scatter::unknowns, &Scatter::squares,
                                &Scatter::weights, &Scatter::inside}) {
    this->*sum += other.*sum;
  }
}

double Scatter::variance() const {
  if (points <= unknowns) return not_a_number();
  return squares / (points - unknowns) * weights * points / square(std::max(inside, 1.0));
}

Analyst::Analyst(const Setup& setup, std::shared_ptr<const Pool> pool)
    : setup_(setup),
      pool_(std::move(pool)),
      order_(setup.model.locals()),
      plain_(setup, setup.layout.terms, false),
      with_band_(setup, setup.layout.terms, true) {
  std::erase_if(order_, [&](int i) { return setup.bounds()[i].discrete; });
  order_.insert(order_.end(), setup.model.shared().begin(), setup.model.shared().end());
}

Pool Analyst::pool_of(std::span<const CurveFit> fits) const {
  const auto shared = static_cast<int>(setup_.model.shared().size());
  const auto add_curve = [&](std::size_t i, Pool& sum) {
    if (std::isnan(fits[i].cost)) return;
    Refiner refiner(setup_, *fits[i].samples, fits[i].curve);
    refiner.move_to(fits[i].x);
    sum.shared.absorb(refiner.information().of_columns(order_).last(shared));
    sum.scatter.add(scatter(fits[i]));
    sum.scatter.unknowns -= setup_.model.shared_unknowns();
  };
  const auto add_part = [](const Pool& part, Pool& sum) {
    sum.shared.absorb(part.shared);
    sum.scatter.add(part.scatter);
  };
  const double work = setup_.plan.polish_work() * static_cast<double>(fits.size());
  Pool pool = sum_in_parallel(fits.size(), threads_for(work, setup_.plan.threads),
                              Pool{Triangle(shared), {}}, add_curve, add_part);
  pool.scatter.unknowns += setup_.model.shared_unknowns();
  return pool;
}

// The other curves tell only of the shared coordinates, so their part replaces this one's.
Triangle Analyst::pooled(const Triangle& own) const {
  if (!pool_) return own;
  std::vector<int> order = order_;
  for (const int i : setup_.model.locals()) {
    if (setup_.bounds()[i].discrete) order.insert(order.begin(), i);
  }
  Triangle whole = own.of_columns(order);
  whole.replace_last(pool_->shared);
  std::vector<int> back(order.size());
  for (int i = 0; i < std::ssize(order); ++i) back[order[i]] = i;
  return whole.of_columns(back);
}

void Analyst::write_variances(const CurveFit& fit, std::span<double> record) const {
  Refiner refiner(setup_, *fit.samples, fit.curve);
  refiner.move_to(fit.x);
  refiner.write_variances(pooled(refiner.information()), record);
}

Prediction Analyst::predict(const CurveFit& fit, std::span<const std::vector<double>> variables,
                            std::size_t count, const Errors* errors) const {
  return (errors != nullptr ? with_band_ : plain_)
      .predict(fit.x, fit.samples->constants(setup_.layout, fit.curve), variables, count, errors);
}

Comparison Analyst::compare(const CurveFit& fit, const Errors* errors, bool with_gaps) const {
  const Samples& samples = *fit.samples;
  Comparison result;
  samples.find_points(fit.curve, result.places);
  if (with_gaps && !setup_.model.spans_curve()) {
    result.places.resize(samples.y(fit.curve, 0).size());
    std::iota(result.places.begin(), result.places.end(), 0);
  }
  for (std::size_t k = 0; k < setup_.model.variables().size(); ++k) {
    result.variables.push_back(at_places(samples.variable(k, fit.curve), result.places));
  }
  result.model = predict(fit, result.variables, result.places.size(), errors);
  for (int k = 0; k < setup_.layout.observables; ++k) {
    const std::span<const double> y = samples.y(fit.curve, k);
    const std::span<const double> sigma = samples.sigma(fit.curve, k);
    for (const std::size_t i : result.places) {
      if (!sigma.empty()) result.model.sigmas[result.y.size()] = sigma[i];
      result.y.push_back(samples.is_point(fit.curve, k, i) ? y[i] : not_a_number());
    }
  }
  return result;
}

Analyst::Residuals Analyst::residuals(const CurveFit& fit) const {
  const Comparison both = compare(fit);
  const bool is_huber = setup_.options.loss == FitLoss::huber;
  const double knee = is_huber ? fit.samples->summary(fit.curve).knee : infinity<double>();
  Residuals result{.scatter = {.unknowns = static_cast<double>(setup_.scoring().unknowns)}};
  double left = 0;
  double about_means = 0;
  for (std::size_t first = 0; first < both.y.size(); first += both.places.size()) {
    double total = 0;
    double mean = 0;
    for (std::size_t i = first; i < first + both.places.size(); ++i) {
      if (std::isnan(both.y[i])) continue;
      const double miss = std::abs(both.y[i] - both.model.values[i]) / both.model.sigmas[i];
      const double trust = miss > knee ? knee / miss : 1;
      result.scatter.add({1, 0, square(std::min(miss, knee)), trust, miss <= knee ? 1.0 : 0.0});
      result.far += miss > kPoorSigmas ? 1 : 0;
      left += trust * square(miss);
      // West's update of a weighted mean and its squares (1979).
      const double weight = trust / square(both.model.sigmas[i]);
      const double away = both.y[i] - mean;
      total += weight;
      mean += away * weight / total;
      about_means += weight * away * (both.y[i] - mean);
    }
  }
  result.r2 = about_means > 0 ? 1 - left / about_means : not_a_number();
  return result;
}

Scatter Analyst::scatter(const CurveFit& fit) const {
  if (setup_.options.loss == FitLoss::huber) return residuals(fit).scatter;
  const auto points = static_cast<double>(fit.samples->summary(fit.curve).points);
  return {points, static_cast<double>(setup_.scoring().unknowns), fit.cost, points, points};
}

Verdict Analyst::verdict(const CurveFit& fit) const {
  const Scoring scoring = setup_.scoring();
  const Summary& summary = fit.samples->summary(fit.curve);
  Verdict verdict = scoring.judge(summary, fit.cost);
  if (setup_.model.fits_sigma()) {
    const double r2 = residuals(fit).r2;
    verdict = {1, 1 - r2 > kPoorFlatCosts, r2, fit.cost / 2 + summary.log_scale};
  } else if (setup_.options.loss == FitLoss::huber) {
    const auto [scatter, far, r2] = residuals(fit);
    const double nllh =
        fit.cost / 2 + summary.log_scale + scatter.points * log_normalizer(setup_.options);
    verdict = scoring.knows_noise ? Verdict{1, far > scatter.points / 2, r2, nllh}
                                  : Verdict{scatter.variance(), false, r2, not_a_number()};
  }
  if (pool_ && !scoring.knows_noise) verdict.noise = pool_->scatter.variance();
  return verdict;
}

Errors Analyst::errors(const CurveFit& fit) const {
  // With so much, rounding leaves no trace in what the data do determine, as a*b in a*b*x.
  constexpr double kDamping = 1e-22;
  Refiner refiner(setup_, *fit.samples, fit.curve);
  refiner.move_to(fit.x);
  const Triangle information = pooled(refiner.information());
  const Scatter own = pool_ ? pool_->scatter : scatter(fit);
  const bool knows_noise = setup_.scoring().knows_noise;
  const double noise = knows_noise ? 1 : own.variance();
  Errors errors{information.inverse(setup_.bounds(), kDamping), std::vector<double>(fit.x.size()),
                knows_noise && !setup_.model.fits_sigma()
                    ? kNormalQuantile
                    : student_quantile(own.points - own.unknowns)};
  for (double& entry : errors.root) entry *= std::sqrt(noise);
  for (int i = 0; i < information.size(); ++i) {
    if (!setup_.bounds()[i].discrete) errors.alone[i] = noise / information.product(i, i);
  }
  return errors;
}

void Analyst::derive(const CurveFit& fit, std::span<double> results) const {
  const Errors own = errors(fit);
  const std::size_t size = fit.x.size();
  std::vector<double> rows(results.size() / 2 * (size + 1));
  formula::interpret<double>(setup_.model.derived(),
                             {fit.x.data(), fit.samples->statistics(fit.curve).data(),
                              fit.samples->constants(setup_.layout, fit.curve).data()},
                             rows.data());
  for (std::size_t k = 0; k < results.size() / 2; ++k) {
    const double value = rows[k * (size + 1) + size];
    const double error = own.standard_error(&rows[k * (size + 1)]);
    results[2 * k] = std::isfinite(value) ? value : not_a_number();
    results[2 * k + 1] = std::isfinite(value + error) ? error : not_a_number();
  }
}

}  // namespace swarmfit::fit
