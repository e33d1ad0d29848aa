// CMA-ES that pays for only as much of each generation as a surrogate needs to rank the rest
// (lq-CMA-ES: Hansen, 2019). Whole numbers keep a least spread. Names are drawn from probabilities
// that follow the better samples (after Hamano and others, CatCMA, 2024). Constraints are a
// penalty.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "methods/cmaes.hpp"
#include "methods/thrifty/surrogate.hpp"
#include "methods/thrifty/trial.hpp"

namespace swarmfit::inline methods {

class SurrogateCmaes {
 public:
  struct Start {
    Box box;
    Point x;
    Stream stream;
    int population;
    int batch;     // so many points can be called at once
    double sigma;  // as a share of each range
    // The inverse of the first covariance of the continuous dimensions, up to a factor. It may be
    // empty.
    MatrixXd curvature;
    bool keeps_names;  // those of x start as the likeliest by far
  };

  SurrogateCmaes() = default;
  explicit SurrogateCmaes(Start start);

  // The surrogate takes its operations from `work_left`, and is left out once that is spent.
  [[nodiscard]] std::vector<Point> ask(double& work_left);
  // True if that ends a generation.
  bool tell(std::span<const Trial> trials, double& work_left);
  // `lag` is how far its best cost is behind that of other searches.
  [[nodiscard]] bool is_done(double lag) const { return open_.empty() && cmaes_.is_done(lag); }

  // The mean of its later means, which is its best guess under noise.
  [[nodiscard]] Point centre() const;

  void serialize(auto& archive) {
    archive(box_, ordered_, named_, stream_, batch_, cmaes_, chances_, average_, generation_,
            penalty_, weights_, archive_, samples_, injected_, fitness_, open_, asked_,
            is_modelled_, rest_, next_rest_);
  }

 private:
  [[nodiscard]] Index inputs() const;
  [[nodiscard]] bool can_model(double work_left) const;
  [[nodiscard]] VectorXd input_of(const Point& x) const;
  [[nodiscard]] double fitness_of(const Eigen::Ref<const VectorXd>& responses) const;
  [[nodiscard]] Surrogate fit(double& work_left) const;

  void draw_samples();
  void begin_generation(double& work_left);
  void weigh_constraints();
  void rank_open(const Surrogate& model);
  [[nodiscard]] bool can_rank(const Surrogate& model) const;
  void rank_all(const Surrogate& model);
  void end_generation();
  void learn_names();

  Box box_;
  std::vector<std::size_t> ordered_;  // the dimensions that CMA-ES has
  std::vector<std::size_t> named_;
  Stream stream_{};
  int batch_ = 1;
  Cmaes cmaes_;
  std::vector<std::vector<double>> chances_;  // of each name
  Point average_;
  int generation_ = 0;

  double penalty_ = 1;
  VectorXd weights_;  // of the constraints
  // The latest calls: a point, and its cost and constraints.
  std::deque<std::pair<Point, VectorXd>> archive_;

  std::vector<Point> samples_;
  Point injected_;  // the surrogate's minimum, which replaces the first sample; may be empty
  std::vector<double> fitness_;
  std::vector<std::size_t> open_;  // the samples that are not paid for, the likeliest first
  std::size_t asked_ = 0;
  bool is_modelled_ = false;
  // After a surrogate has failed, some generations go without one.
  int rest_ = 0;
  int next_rest_ = 0;
};

}  // namespace swarmfit::inline methods
