// Everything about a fit job that is settled before its first curve is solved.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "apps/fit/constraints.hpp"
#include "apps/fit/dataset.hpp"
#include "apps/fit/model.hpp"
#include "apps/fit/polish.hpp"
#include "portable/models/fit_results.hpp"

namespace swarmfit::fit {

struct Setup {
  // Both throw InputError.
  Setup(CurveSource& source, FitOptions& stated, const Settings& wishes);
  // The same curves, with the shared parameters held at the values in `layout.common`. The other
  // must outlive it.
  Setup(const Setup& whole, const Settings& wishes);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  [[nodiscard]] std::size_t count() const { return dataset.count(); }
  [[nodiscard]] bool is_plain() const { return settings.swarm.strategy == Strategy::plain; }
  [[nodiscard]] bool has_shared() const { return !model.shared().empty() && count() > 1; }
  // Among ranks, in place of the curves.
  [[nodiscard]] bool shares_searches() const { return count() <= kFewCurves; }
  [[nodiscard]] int parameters() const { return model.size(); }
  [[nodiscard]] const std::vector<Bounds>& bounds() const { return model.bounds(); }
  [[nodiscard]] Scoring scoring() const;
  // Levenberg-Marquardt on the back end gets so many. A curve that needs more goes to the refiner.
  // How many searches of each curve a GPU runs at once. It is 0 unless the job fits differential
  // equations to a few curves on a GPU.
  [[nodiscard]] int round_on_a_gpu() const;
  // Differential equations have no swarm before it.
  [[nodiscard]] int polish_evaluations() const { return model.equations() ? 300 : 100; }

  // How many of a curve's points a search's cost sums over.
  [[nodiscard]] double searched_points(const Summary& summary) const;
  // With a fitted sigma, a cost may be negative, and its size means nothing. Searches are compared
  // by the sum of squares that would be as likely under one sigma. Other costs stay as they are.
  [[nodiscard]] double as_squares(double cost, double points) const;
  [[nodiscard]] double from_squares(double squares, double points) const;
  // For each coordinate, the curve's starting value or NaN.
  [[nodiscard]] std::vector<double> starts_of(const Samples& samples, std::size_t curve) const;
  // Exchanges like terms of a record, unless that would break a constraint.
  void put_in_order(const Samples& samples, std::size_t curve, std::span<double> record) const;

  FitOptions options;
  Settings wishes;
  Settings settings;
  bool limits_searches;  // by a budget of the job's own
  std::jthread gpu_start;
  std::string name;
  Grid grid;
  Model model;
  std::shared_ptr<const Dataset> kept_dataset;  // null if it is another setup's
  const Dataset& dataset;
  Layout layout;
  Plan plan;
  std::vector<double> starts;                      // those that do not come from the data
  std::unique_ptr<const CurveLines> lines;         // of the polish, on the host
  std::unique_ptr<const Constraints> constraints;  // null if it has none

 private:
  void widen_shared_bounds();
  void make_plan();
};

}  // namespace swarmfit::fit
