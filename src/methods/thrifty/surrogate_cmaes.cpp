#include "methods/thrifty/surrogate_cmaes.hpp"

#include <numeric>
#include <utility>

#include "methods/draws.hpp"

namespace swarmfit::inline methods {
namespace {

constexpr Index kMostModelledInputs = 100;
constexpr Index kCallsKeptForATerm = 3;
// A surrogate ranks the unpaid samples once it orders the latest calls this well.
constexpr double kLeastCorrelation = 0.8;
// After so many generations in which it never did, it rests for one more.
constexpr int kFailuresForARest = 3;
constexpr int kLongestRest = 8;
// Its minimum is at most so many times as far from the mean as a usual sample.
constexpr double kLongestReach = 3;
// The least deviation of a whole number, in steps, and the most that those of all add up to.
constexpr double kLeastStepDeviation = 0.25;
constexpr double kMostStepDeviations = 2;
// A descent's curvature may be wrong, so no direction starts with less of the largest variance.
constexpr double kLeastFirstVariance = 1e-8;

VectorXd responses_of(const Trial& trial) {
  VectorXd responses(1 + trial.constraints.size());
  responses[0] = trial.cost;
  std::ranges::copy(trial.constraints, responses.begin() + 1);
  return responses;
}

std::vector<std::size_t> order_by(std::span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(values[k], k); });
  return order;
}

}  // namespace

SurrogateCmaes::SurrogateCmaes(Start start)
    : box_(std::move(start.box)), stream_(start.stream), batch_(start.batch) {
  constexpr double kKeptChance = 0.8;
  std::vector<Range> ranges;
  for (std::size_t d = 0; d < box_.size(); ++d) {
    if (box_[d].kind != Dimension::Kind::name) {
      ordered_.push_back(d);
      ranges.push_back(box_[d]);
      average_.push_back(start.x[d]);
      continue;
    }
    named_.push_back(d);
    const double kept = start.keeps_names ? kKeptChance : 0;
    chances_.emplace_back(static_cast<std::size_t>(box_[d].cells()), (1 - kept) / box_[d].cells())
        .at(static_cast<std::size_t>(box_[d].cell_of(start.x[d]))) += kept;
  }
  // CMA-ES needs a dimension, even if there are only names.
  if (ranges.empty()) {
    ranges = {{0, 1}};
    average_ = {0.5};
  }
  cmaes_ = Cmaes({std::move(ranges), average_, stream_, start.population, true});

  MatrixXd shape;
  if (const Eigen::LLT<MatrixXd> factor(start.curvature);
      start.curvature.size() > 0 && factor.info() == Eigen::Success) {
    const Index size = start.curvature.rows();
    std::vector<Index> places;
    for (Index i = 0; i < std::ssize(ordered_); ++i) {
      if (!box_[ordered_[i]].is_discrete()) places.push_back(i);
    }
    MatrixXd inverse = factor.solve(MatrixXd::Identity(size, size));
    inverse /= inverse.diagonal().maxCoeff();
    inverse.diagonal().array() += kLeastFirstVariance;
    shape = MatrixXd::Identity(std::ssize(ordered_), std::ssize(ordered_));
    shape(places, places) = inverse;
  }
  cmaes_.set_distribution(start.sigma, {shape.data(), static_cast<std::size_t>(shape.size())});
}

Index SurrogateCmaes::inputs() const {
  Index count = std::ssize(average_);
  for (const std::vector<double>& chances : chances_) count += std::ssize(chances) - 1;
  return count;
}

bool SurrogateCmaes::can_model(double work_left) const {
  return work_left > 0 && inputs() <= kMostModelledInputs;
}

// In the coordinates where the samples are standard normal, the fit is well conditioned.
VectorXd SurrogateCmaes::input_of(const Point& x) const {
  VectorXd input = VectorXd::Zero(inputs());
  for (Index i = 0; i < std::ssize(ordered_); ++i) input[i] = x[ordered_[i]];
  cmaes_.whiten({input.data(), average_.size()});
  Index first = std::ssize(average_);
  for (const std::size_t d : named_) {
    const auto cell = static_cast<Index>(box_[d].cell_of(x[d]));
    if (cell > 0) input[first + cell - 1] = 1;
    first += static_cast<Index>(box_[d].cells()) - 1;
  }
  return input;
}

double SurrogateCmaes::fitness_of(const Eigen::Ref<const VectorXd>& responses) const {
  const double fitness = responses[0] + weights_.dot(responses.tail(weights_.size()).cwiseMax(0));
  return std::isnan(fitness) ? infinity<double>() : fitness;
}

// Each constraint's weight makes it vary about as much as the cost does.
void SurrogateCmaes::weigh_constraints() {
  if (archive_.empty() || archive_[0].second.size() == 1) return;
  const std::size_t count = std::min(archive_.size(), 2 * samples_.size());
  MatrixXd latest(archive_[0].second.size(), count);
  for (Index k = 0; k < latest.cols(); ++k) latest.col(k) = archive_.rbegin()[k].second;
  VectorXd spread = (latest.colwise() - latest.rowwise().mean()).cwiseAbs().rowwise().mean();
  spread = (spread.array() > 0).select(spread, 1);
  weights_ = penalty_ * spread[0] * spread.tail(spread.size() - 1).cwiseInverse();
}

Surrogate SurrogateCmaes::fit(double& work_left) const {
  std::vector<double> fitness;
  fitness.reserve(archive_.size());
  for (const auto& [x, responses] : archive_) fitness.push_back(fitness_of(responses));
  MatrixXd all_inputs(inputs(), fitness.size());
  MatrixXd all_responses(archive_[0].second.size(), fitness.size());
  for (Index column = 0; const std::size_t k : order_by(fitness)) {
    all_inputs.col(column) = input_of(archive_[k].first);
    all_responses.col(column++) = archive_[k].second;
  }
  Surrogate model(all_inputs, std::ssize(average_), all_responses);
  // The inputs take time too, which counts most in few dimensions.
  constexpr double kWorkOfAnEntry = 100;
  work_left -= model.work() + kWorkOfAnEntry * static_cast<double>(all_inputs.size());
  return model;
}

void SurrogateCmaes::draw_samples() {
  // A whole number whose spread is far below its step would never change again.
  const auto discrete = static_cast<double>(std::ranges::count_if(box_, &Dimension::is_discrete));
  const double least = std::min(kLeastStepDeviation, kMostStepDeviations / std::max(discrete, 1.0));
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    const Dimension& dimension = box_[ordered_[i]];
    if (!dimension.is_discrete()) continue;
    cmaes_.keep_deviation(i, least * dimension.cell_width(cmaes_.mean()[i]));
  }
  const std::span<const double> drawn = cmaes_.ask();
  samples_.resize(cmaes_.batch_size(), Point(box_.size()));
  for (std::size_t k = 0; k < samples_.size(); ++k) {
    for (std::size_t i = 0; i < ordered_.size(); ++i) {
      samples_[k][ordered_[i]] = box_[ordered_[i]].snapped(drawn[k * ordered_.size() + i]);
    }
    Draws draws({~stream_.seed, stream_.row}, generation_, k);
    for (std::size_t i = 0; i < named_.size(); ++i) {
      std::size_t cell = 0;
      for (double rest = draws.share();
           cell + 1 < chances_[i].size() && (rest -= chances_[i][cell]) > 0;) {
        ++cell;
      }
      samples_[k][named_[i]] = box_[named_[i]].middle_of(static_cast<double>(cell));
    }
  }
}

void SurrogateCmaes::begin_generation(double& work_left) {
  draw_samples();
  fitness_.assign(samples_.size(), infinity<double>());
  open_.resize(samples_.size());
  std::iota(open_.begin(), open_.end(), 0);
  asked_ = samples_.size();
  injected_.clear();
  weigh_constraints();
  const bool is_resting = std::exchange(rest_, std::max(rest_ - 1, 0)) > 0;
  is_modelled_ = can_model(work_left) && archive_.size() > 2 && !is_resting;
  if (!is_modelled_) return;

  const Surrogate model = fit(work_left);
  if (const auto lowest = model.minimum(); lowest && weights_.size() == 0) {
    injected_.assign(lowest->begin(), lowest->end());
    cmaes_.unwhiten(injected_, kLongestReach);
    for (std::size_t i = 0; i < ordered_.size(); ++i) {
      samples_[0][ordered_[i]] = injected_[i] = box_[ordered_[i]].snapped(injected_[i]);
    }
  }
  rank_open(model);
  asked_ = std::max<std::size_t>(1 + samples_.size() / 50, batch_);
}

void SurrogateCmaes::rank_open(const Surrogate& model) {
  for (const std::size_t k : open_) fitness_[k] = fitness_of(model.predict(input_of(samples_[k])));
  std::ranges::sort(open_, {}, [&](std::size_t k) { return std::pair(fitness_[k], k); });
}

std::vector<Point> SurrogateCmaes::ask(double& work_left) {
  if (open_.empty()) begin_generation(work_left);
  std::vector<Point> points(std::min(asked_, open_.size()));
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = samples_[open_[i]];
  return points;
}

bool SurrogateCmaes::can_rank(const Surrogate& model) const {
  constexpr std::size_t kLeastTested = 15;
  const std::size_t paid = samples_.size() - open_.size();
  const std::size_t count = std::min(
      archive_.size(), std::max(kLeastTested, std::min(paid * 6 / 5, samples_.size() * 3 / 4)));
  std::vector<double> found;
  std::vector<double> predicted;
  for (auto call = archive_.rbegin(); found.size() < count; ++call) {
    found.push_back(fitness_of(call->second));
    predicted.push_back(fitness_of(model.predict(input_of(call->first))));
  }
  return rank_correlation(found, predicted) >= kLeastCorrelation;
}

// The surrogate ranks the whole generation, and the best that was paid for sets the level.
void SurrogateCmaes::rank_all(const Surrogate& model) {
  std::vector<double> predicted = fitness_;
  auto best_found = infinity<double>();
  for (std::size_t k = 0; k < samples_.size(); ++k) {
    if (std::isinf(fitness_[k]) || std::ranges::count(open_, k) > 0) continue;
    best_found = std::min(best_found, fitness_[k]);
    predicted[k] = fitness_of(model.predict(input_of(samples_[k])));
  }
  const double shift = best_found - std::ranges::min(predicted);
  if (!std::isfinite(shift)) return;
  for (std::size_t k = 0; k < samples_.size(); ++k) fitness_[k] = predicted[k] + shift;
}

bool SurrogateCmaes::tell(std::span<const Trial> trials, double& work_left) {
  const Index terms = Surrogate::most_terms(inputs(), std::ssize(average_));
  const auto kept = std::max<std::size_t>(samples_.size(), kCallsKeptForATerm * terms);
  const bool is_kept = can_model(work_left) || std::ranges::any_of(trials, [](const Trial& t) {
                         return !t.constraints.empty();
                       });
  bool has_failure = false;
  for (const Trial& trial : trials) {
    has_failure = has_failure || trial.has_failed();
    if (trial.has_failed() || !is_kept) continue;
    if (archive_.size() == kept) archive_.pop_front();
    archive_.emplace_back(trial.x, responses_of(trial));
  }
  if (weights_.size() == 0) weigh_constraints();
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial& trial = trials[i];
    fitness_[open_[i]] = trial.constraints.empty() ? trial.cost : fitness_of(responses_of(trial));
  }
  open_.erase(open_.begin(), open_.begin() + std::ssize(trials));

  if (is_modelled_ && !open_.empty()) {
    const Surrogate model = fit(work_left);
    rank_open(model);
    if (has_failure || !can_rank(model)) {
      asked_ = std::max<std::size_t>((samples_.size() - open_.size() + 1) / 2, batch_);
      return false;
    }
    rank_all(model);
    next_rest_ = 0;
  } else if (is_modelled_) {
    rest_ = next_rest_ / kFailuresForARest;
    next_rest_ = std::min(next_rest_ + 1, kFailuresForARest * kLongestRest);
  }
  end_generation();
  return true;
}

void SurrogateCmaes::end_generation() {
  constexpr double kPenaltyGrowth = 1.2;
  constexpr Range kPenalties{0.3, 10};
  open_.clear();
  learn_names();
  if (!injected_.empty()) cmaes_.replace(0, injected_);
  cmaes_.tell(fitness_);
  if (weights_.size() > 0) {
    const bool is_inside = archive_.back().second.tail(weights_.size()).maxCoeff() <= 0;
    penalty_ = kPenalties.clamp(is_inside ? penalty_ / kPenaltyGrowth : penalty_ * kPenaltyGrowth);
  }
  constexpr double kLateness = 4;
  const double share = kLateness / (generation_++ + kLateness);
  for (std::size_t i = 0; i < average_.size(); ++i) {
    average_[i] = std::lerp(average_[i], cmaes_.mean()[i], share);
  }
}

void SurrogateCmaes::learn_names() {
  if (named_.empty()) return;
  const double rate = 0.3 / std::sqrt(static_cast<double>(named_.size()));
  // About so many of the samples keep trying another name.
  const double margin = 0.2 / static_cast<double>(named_.size());
  const std::vector<std::size_t> order = order_by(fitness_);
  const std::size_t better = std::max<std::size_t>(order.size() / 4, 1);
  for (std::size_t i = 0; i < named_.size(); ++i) {
    const Dimension& dimension = box_[named_[i]];
    std::vector<double>& chances = chances_[i];
    for (double& chance : chances) chance = (1 - rate) * chance + rate * margin / dimension.cells();
    for (const std::size_t k : std::span(order).first(better)) {
      chances[static_cast<std::size_t>(dimension.cell_of(samples_[k][named_[i]]))] +=
          rate * (1 - margin) / static_cast<double>(better);
    }
  }
}

Point SurrogateCmaes::centre() const {
  Point x(box_.size());
  for (std::size_t i = 0; i < ordered_.size(); ++i) {
    x[ordered_[i]] = box_[ordered_[i]].snapped(average_[i]);
  }
  for (std::size_t i = 0; i < named_.size(); ++i) {
    const auto likeliest = std::ranges::max_element(chances_[i]) - chances_[i].begin();
    x[named_[i]] = box_[named_[i]].middle_of(static_cast<double>(likeliest));
  }
  return x;
}

}  // namespace swarmfit::inline methods
