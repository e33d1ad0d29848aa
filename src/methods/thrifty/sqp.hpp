// A descent on finite differences: BFGS, and with constraints sequential quadratic programming on
// an exact penalty (Powell, 1978). The differences' steps follow the noise, so a printed or a
// float32 cost serves too. Discrete dimensions stay as they are, and the others are in units of
// their range.
#pragma once

#include <span>
#include <vector>

#include "methods/thrifty/curvature.hpp"
#include "methods/thrifty/line_search.hpp"
#include "methods/thrifty/noise_probe.hpp"

namespace swarmfit::inline methods {

class Sqp {
 public:
  Sqp() = default;
  // `batch` points can be called at once. Without a `noise`, it begins by measuring that.
  Sqp(Box box, Point x, int batch, std::optional<Noise> noise);

  [[nodiscard]] std::vector<Point> ask();
  // True if that ends an iteration.
  bool tell(std::span<const Trial> trials);
  // `lag` is how far its cost is behind that of other searches.
  [[nodiscard]] bool is_done(double lag) const;

  // What it first measured.
  [[nodiscard]] const std::optional<Noise>& first_noise() const { return first_noise_; }
  [[nodiscard]] const Curvature& curvature() const { return curvature_; }
  // About the length of its latest steps.
  [[nodiscard]] double stride() const { return stride_; }
  // Whether it ended at a smooth minimum, and not at a kink or in noise.
  [[nodiscard]] bool has_converged() const { return has_converged_; }

  void serialize(auto& archive) {
    archive(box_, free_, batch_, stage_, base_, probe_, noise_, first_noise_, is_central_,
            gradient_, jacobian_, curvature_, direction_, multipliers_, penalties_, line_, lengths_,
            leader_, last_step_, gains_, gain_since_probe_, stride_, has_converged_);
  }

 private:
  enum class Stage : std::uint8_t { start, probe, gradient, line, done };

  [[nodiscard]] Index n() const { return std::ssize(free_); }
  [[nodiscard]] double noise() const;
  [[nodiscard]] double merit(const Trial& trial) const;
  [[nodiscard]] Point along(double length) const;
  [[nodiscard]] bool speculates() const { return batch_ > n() * (is_central_ ? 2 : 1); }
  void add_differences(const Point& x, std::vector<Point>& points) const;

  void begin_probe();
  void take_gradient(std::span<const Trial> beside);
  void begin_line();
  bool take_lengths(std::span<const Trial> trials);
  void move_to(Trial trial);
  void recover();

  Box box_;
  std::vector<std::size_t> free_;
  int batch_ = 1;
  Stage stage_ = Stage::start;
  Trial base_;

  NoiseProbe probe_;
  Noise noise_;
  std::optional<Noise> first_noise_;
  bool is_central_ = false;

  VectorXd gradient_;
  MatrixXd jacobian_;  // a column for each constraint
  Curvature curvature_;
  VectorXd direction_;
  VectorXd multipliers_;
  VectorXd penalties_;

  LineSearch line_;
  std::vector<double> lengths_;  // that were asked for
  Trial leader_;                 // of the line
  VectorXd last_step_;           // empty if the base has not moved since the last gradient
  std::vector<double> gains_;    // of the latest iterations
  double gain_since_probe_ = 0;
  double stride_ = 0;
  bool has_converged_ = false;
};

}  // namespace swarmfit::inline methods
