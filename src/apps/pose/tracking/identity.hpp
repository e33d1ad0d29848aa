// What stays the same through a person's frames, and how it is learnt. Each frame adds its normal
// equations with its own parameters eliminated (a Schur complement), so memory does not grow.
#pragma once

#include <span>
#include <vector>

#include "apps/pose/tracking/frame.hpp"

namespace swarmfit::pose::tracking {

struct Identity {
  std::vector<int> parameters;  // see pose::Parameter; ascending
  std::vector<double> values;
  std::vector<double> covariance;  // line after line
};

// The focal length if it is fitted, and every mode that is no expression.
std::vector<int> shared_parameters(const PoseSetup& setup);

class IdentityEquations {
 public:
  // With each new frame, the earlier ones keep the share `memory` of their weight.
  explicit IdentityEquations(const PoseSetup& setup, double memory = 1);

  // `swept` is the frame's `eliminate_own`.
  void add(const FrameProblem& frame, const Matrix& swept);
  // For frames with that scatter. Without any frame it is the mean shape.
  [[nodiscard]] Identity solve(double scatter) const;
  // By how many variances of the noise the cost falls from some values to the solution's.
  [[nodiscard]] double gain(std::span<const double> values, const Identity& solution,
                            double scatter) const;
  // The share of a frame's errors that the next one does not repeat.
  [[nodiscard]] double scatter() const { return products_ > 0 ? 1 - products_ / squares_ : 1; }

 private:
  [[nodiscard]] bool has_prior(int i) const;
  [[nodiscard]] Range range_of(int i) const;
  [[nodiscard]] Matrix with_prior(double scatter) const;
  [[nodiscard]] Matrix swept_system(double scatter) const;

  const PoseSetup& setup_;
  double memory_;
  std::vector<int> shared_;
  int size_;
  Matrix normal_;  // for the values themselves and without the prior; the last column is the right
                   // side
  double frames_ = 0;
  std::vector<double> residuals_;  // of the last frame
  double products_ = 0;
  double squares_ = 0;
};

// The one identity that best explains a sample of frames, each of which was fitted by itself.
Identity estimate_identity(const PoseSetup& setup, const Faces& faces,
                           std::span<const FrameFit> sample);

}  // namespace swarmfit::pose::tracking
