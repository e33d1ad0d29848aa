#include "methods/thrifty/surrogate.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::inline methods {
namespace {

// A fit takes time by the cube of its terms. This allows all products in up to 20 dimensions.
constexpr Index kMostTerms = 250;

Index terms_with_products(Index inputs, Index curved) {
  return 1 + inputs + curved * (curved + 1) / 2;
}

}  // namespace

Index Surrogate::most_terms(Index inputs, Index curved) {
  const Index all = terms_with_products(inputs, curved);
  return all <= kMostTerms ? all : 1 + inputs + curved;
}

Surrogate::Surrogate(const MatrixXd& inputs, Index curved, const MatrixXd& responses)
    : inputs_(inputs.rows()), curved_(curved), terms_(1 + inputs_) {
  constexpr double kCallsForATerm = 1.1;
  constexpr double kBestShare = 0.75;
  constexpr double kHeaviest = 20;
  constexpr double kRidge = 1e-11;
  const auto known = static_cast<double>(inputs.cols());
  for (const Index terms : {1 + inputs_ + curved, most_terms(inputs_, curved)}) {
    if (known >= kCallsForATerm * static_cast<double>(terms)) terms_ = terms;
  }
  const double wanted = std::max(kBestShare * known, kCallsForATerm * static_cast<double>(terms_));
  const Index used = std::min(inputs.cols(), static_cast<Index>(wanted) + 1);

  MatrixXd design(terms_, used);
  MatrixXd aims(used, responses.rows());
  for (Index k = 0; k < used; ++k) {
    const double weight =
        std::lerp(kHeaviest, 1, static_cast<double>(k) / static_cast<double>(used));
    write_terms(inputs.col(k), design.col(k));
    design.col(k) *= weight;
    // A large constant would take digits from the other coefficients.
    aims.row(k) = weight * (responses.col(k) - responses.col(0)).transpose();
  }
  MatrixXd normal = MatrixXd::Zero(terms_, terms_);
  normal.selfadjointView<Eigen::Lower>().rankUpdate(design);
  normal.diagonal().array() += kRidge * (normal.diagonal().array() + 1);
  const Eigen::LLT<Eigen::Ref<MatrixXd>> factor(normal);
  coefficients_.resize(terms_, responses.rows());
  for (Index j = 0; j < responses.rows(); ++j) {
    coefficients_.col(j) = factor.solve(design * aims.col(j));
  }
  coefficients_.row(0) += responses.col(0).transpose();
  const Index operations = terms_ * (terms_ + 4 * responses.rows()) * (used + terms_ / 3);
  work_ = static_cast<double>(operations);
}

void Surrogate::write_terms(const Eigen::Ref<const VectorXd>& input,
                            Eigen::Ref<VectorXd> terms) const {
  terms[0] = 1;
  terms.segment(1, inputs_) = input;
  Index next = 1 + inputs_;
  for (Index i = 0; i < curved_ && next < terms_; ++i) terms[next++] = input[i] * input[i];
  for (Index i = 0; i < curved_ && next < terms_; ++i) {
    for (Index j = 0; j < i; ++j) terms[next++] = input[i] * input[j];
  }
}

VectorXd Surrogate::predict(const VectorXd& input) const {
  VectorXd terms(terms_);
  write_terms(input, terms);
  return coefficients_.transpose() * terms;
}

std::optional<VectorXd> Surrogate::minimum() const {
  Index next = 1 + inputs_;
  if (next == terms_) return std::nullopt;
  MatrixXd hessian = MatrixXd::Zero(curved_, curved_);
  for (Index i = 0; i < curved_; ++i) hessian(i, i) = 2 * coefficients_(next++, 0);
  for (Index i = 0; i < curved_ && next < terms_; ++i) {
    for (Index j = 0; j < i; ++j) hessian(i, j) = coefficients_(next++, 0);
  }
  const Eigen::LLT<MatrixXd> factor(hessian);
  if (factor.info() != Eigen::Success) return std::nullopt;
  VectorXd lowest = -factor.solve(coefficients_.col(0).segment(1, curved_));
  if (!lowest.allFinite()) return std::nullopt;
  return lowest;
}

double rank_correlation(std::span<const double> a, std::span<const double> b) {
  double agreement = 0;
  double pairs = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (a[i] == a[j]) continue;
      ++pairs;
      agreement += (a[i] < a[j]) == (b[i] < b[j]) ? 1 : -1;
    }
  }
  return pairs > 0 ? agreement / pairs : 0;
}

}  // namespace swarmfit::inline methods
