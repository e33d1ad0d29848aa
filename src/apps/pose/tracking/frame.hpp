// One frame's least-squares problem, on the host.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/pose/setup.hpp"
#include "apps/pose/tracking/matrix.hpp"
#include "problem/status.hpp"

namespace swarmfit::pose::tracking {

// What a search found for a row of the clip.
struct FrameFit {
  std::size_t row = 0;
  Status status = Status::bad_row;
  std::vector<double> record;  // see portable/models/pose_polish.hpp

  bool has_twin = false;

  // Whether other frames may learn from it.
  [[nodiscard]] bool is_trusted() const { return status >= Status::at_bound; }
};

// The noise is measured once, at the record's fit. Costs and normal equations are in units of its
// variance, so those of different frames add up, and a mode's prior is the square of its value.
class FrameProblem {
 public:
  FrameProblem(const PoseSetup& setup, std::span<const double> row, std::span<const double> record,
               std::span<const int> shared);

  [[nodiscard]] double variance() const;
  [[nodiscard]] std::span<const double> parameters() const { return x_; }

  // Holds the shared parameters at `values`, and fits the frame's own.
  void fit_given(std::span<const double> values);

  // The normal equations with the frame's own parameters swept. The last line is the gradient.
  [[nodiscard]] Matrix eliminate_own() const;

  // u and v for each landmark, as they enter the normal equations.
  [[nodiscard]] std::vector<double> residuals() const;
  [[nodiscard]] double typical_miss() const;

 private:
  const PoseSetup* setup_;
  std::span<const int> shared_;
  pose::Polish polish_;
  std::vector<double> row_;
  std::vector<double> x_;
  std::vector<double> lower_;
  std::vector<double> upper_;
};

// Like `judge_fit`, but a frame is a poor fit only if it is still one with every mode free. Sharing
// an identity with other frames makes it miss by more, and that must not count against it.
Status judge_frame(const PoseSetup& setup, std::span<const double> row, std::vector<double> record);

}  // namespace swarmfit::pose::tracking
