// A small bundle adjustment: Levenberg-Marquardt on the shared parameters, with each frame's own
// eliminated.
#include <cmath>
#include <utility>

#include "apps/pose/observations.hpp"
#include "apps/pose/tracking/person.hpp"
#include "backends/reference/team.hpp"
#include "base/median.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr int kIdentityEvaluations = 15;

// The cost of the shared parameters when every frame's own are at their best for them, as a problem
// for levenberg_marquardt.hpp. Its normal equations are the sum of the frames' Schur complements.
class JointFit {
 public:
  JointFit(const PoseSetup& setup, std::span<const int> shared, std::vector<FrameProblem> frames)
      : shared_(shared),
        caution_(setup.polish.estimate_noise && !setup.is_sparse() ? kPriorCaution : 1),
        frames_(std::move(frames)) {
    const double limit = setup.polish.shape_prior ? infinity<double>() : kShapeLimit;
    for (const int parameter : shared) {
      const bool is_mode = parameter >= kShape;
      prior_.push_back(is_mode && setup.polish.shape_prior ? 1 : 0);
      lower_.push_back(is_mode ? -limit : setup.polish.bounds[parameter].lower);
      upper_.push_back(is_mode ? limit : setup.polish.bounds[parameter].upper);
    }
  }

  void minimize(std::vector<double>& values) {
    using Equations = NormalEquations<backends::reference::Team>;
    std::vector<double> scratch(Equations::scratch_size(size()));
    int evaluations = kIdentityEvaluations;
    Equations(size(), lower_.data(), upper_.data(), scratch.data())
        .minimize(*this, values.data(), evaluations);
  }

  // Noise averages out over the frames. The model's own error does not, and counted once for each
  // frame it would outweigh the prior. So the frames are weighted down by the correlation of each
  // one's residuals with the next one's. At a correlation of 1, the whole sample counts as one
  // frame.
  void discount_repeated_errors() {
    std::vector<double> previous;
    double products = 0;
    double squares = 0;
    for (const FrameProblem& frame : frames_) {
      std::vector<double> residuals = frame.residuals();
      for (std::size_t i = 0; i < previous.size(); ++i) {
        products += previous[i] * residuals[i];
        squares += (square(previous[i]) + square(residuals[i])) / 2;
      }
      previous = std::move(residuals);
    }
    if (products <= 0) return;
    frame_weight_ = 1 / (1 + static_cast<double>(frames_.size() - 1) * products / squares);
  }

  // With the error that a cautious prior adds, as in pose::Residuals::variance_of.
  [[nodiscard]] std::vector<double> covariance(const std::vector<double>& values) const {
    Matrix inverse(size() + 1, size() + 1);
    linearize(values.data(), inverse.data());
    // The bounds act as a uniform prior, whose variance is a twelfth of the squared width.
    for (int i = 0; i < size(); ++i) inverse(i, i) += 12 / square(upper_[i] - lower_[i]);
    for (int i = 0; i < size(); ++i) sweep(inverse, i);

    std::vector<double> covariance;
    for (int i = 0; i < size(); ++i) {
      for (int j = 0; j < size(); ++j) {
        double pulled = 0;
        for (int k = 0; k < size(); ++k) pulled += prior_[k] * inverse(i, k) * inverse(k, j);
        covariance.push_back(caution_ * (caution_ - 1) * pulled - inverse(i, j));
      }
    }
    return covariance;
  }

  [[nodiscard]] int size() const { return static_cast<int>(shared_.size()); }
  [[nodiscard]] static double negligible() { return 0.05; }  // in variances of the noise

  double cost(const double* values) {
    double prior = 0;
    for (int i = 0; i < size(); ++i) prior += prior_[i] * square(values[i]);
    trial_ = frames_;
    double total = caution_ * prior;
    for (FrameProblem& frame : trial_) {
      total += frame_weight_ * (frame.fit_given({values, shared_.size()}) - prior);
    }
    return total;
  }

  double accept(const double* /*values*/, double cost) {
    frames_.swap(trial_);
    return cost;
  }

  void linearize(const double* values, double* normal) const {
    auto sum = Matrix::Map(normal, size() + 1, size() + 1).setZero();
    for (const FrameProblem& frame : frames_) {
      const Matrix reduced = frame.eliminate_own();
      sum.topLeftCorner(size(), size()) += frame_weight_ * reduced(shared_, shared_);
      sum.bottomLeftCorner(1, size()) += frame_weight_ * reduced.bottomRows(1)(0, shared_);
    }
    // Each frame has brought a copy of the prior, which should count once.
    const double missing = caution_ - frame_weight_ * static_cast<double>(frames_.size());
    for (int i = 0; i < size(); ++i) {
      sum(i, i) += missing * prior_[i];
      sum(size(), i) += missing * prior_[i] * values[i];
    }
  }

 private:
  std::span<const int> shared_;
  double caution_;
  double frame_weight_ = 1;
  std::vector<double> prior_;  // 1 for a parameter that has one
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<FrameProblem> frames_;
  std::vector<FrameProblem> trial_;
};

double first_guess(const PoseSetup& setup, std::span<const FrameFit> sample, int parameter) {
  std::vector<double> values;
  for (const FrameFit& fit : sample) {
    if (fit.is_trusted()) values.push_back(fit.record[kParameters + parameter]);
  }
  if (!values.empty()) return median_in_place(values);
  const Range focal = setup.camera.focal;
  return parameter == kFocal ? std::sqrt(focal.lower * focal.upper) : 0;
}

}  // namespace

Identity estimate_identity(const PoseSetup& setup, const Faces& faces,
                           std::span<const FrameFit> sample) {
  Identity identity;
  identity.parameters = shared_parameters(setup);
  if (identity.parameters.empty()) return identity;
  for (const int parameter : identity.parameters) {
    identity.values.push_back(first_guess(setup, sample, parameter));
  }

  std::vector<double> row(setup.problem.form.row_size());
  std::vector<FrameProblem> frames;
  for (const FrameFit& fit : sample) {
    if (!fit.is_trusted()) continue;
    pack_face(setup, faces, fit.row, row);
    frames.emplace_back(setup, row, fit.record, identity.parameters);
  }

  JointFit joint(setup, identity.parameters, std::move(frames));
  joint.minimize(identity.values);
  joint.discount_repeated_errors();
  joint.minimize(identity.values);
  identity.covariance = joint.covariance(identity.values);
  return identity;
}

}  // namespace swarmfit::pose::tracking
