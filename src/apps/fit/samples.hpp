// The curves as a fit uses them: which points count, what is wrong with a curve, and its rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/columns.hpp"
#include "apps/fit/curves.hpp"
#include "apps/fit/layout.hpp"
#include "apps/fit/model.hpp"
#include "portable/models/fit_packing.hpp"
#include "problem/status.hpp"

namespace swarmfit::fit {

// What a job makes of its source's columns.
struct SampleRecipe {
  // The inputs of its quantities are places in `columns`.
  struct Observable {
    Quantity y;
    std::optional<Quantity> sigma;  // or the weights
  };

  // The model must outlive it. Throws InputError.
  explicit SampleRecipe(const Model& model);

  // For each series of a CurveSet, its place in `columns`. Empty if the host has more to do than to
  // copy them.
  [[nodiscard]] std::vector<std::size_t> plain_series() const;
  [[nodiscard]] CurveSet set_of(const Series* series) const;
  [[nodiscard]] std::size_t variables() const { return model.variables().size(); }
  [[nodiscard]] int fewest_points() const { return std::max(model.local_unknowns(), 1); }
  // Whether a gap can lie among the points that are packed.
  [[nodiscard]] bool packs_gaps() const { return model.spans_curve() || observables.size() > 1; }

  const Model& model;
  const FitOptions& options;
  std::vector<std::size_t> columns;  // of the source; the variables come first
  std::vector<Observable> observables;
  std::optional<Quantity> where;
  std::optional<Quantity> log_jacobian;
};

// Choosing a layout needs no costs, which take most of the time.
enum class Depth : std::uint8_t { checks, costs };

// A stretch of a job's curves. Its functions take a curve's number in the job.
class Samples {
 public:
  // The curves have the columns of the recipe, which must outlive them.
  Samples(Curves curves, const SampleRecipe& recipe, int threads, Depth depth = Depth::costs);
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;

  [[nodiscard]] const Curves& curves() const { return curves_; }
  [[nodiscard]] std::size_t first() const { return curves_.first; }
  [[nodiscard]] std::size_t end() const { return first() + curves_.count(); }
  [[nodiscard]] std::string id(std::size_t curve) const { return curves_.id(curve - first()); }
  [[nodiscard]] const Summary& summary(std::size_t curve) const {
    return summaries_[curve - first()];
  }
  [[nodiscard]] std::span<const Summary> summaries() const { return summaries_; }
  // Of the first observable.
  [[nodiscard]] const std::vector<Series>& series() const { return observables_.front().series; }
  // Why a curve has its status, if the reader has not said so.
  [[nodiscard]] std::string fault_of(std::size_t curve) const;

  [[nodiscard]] std::span<const double> y(std::size_t curve, int k) const {
    return values(observables_[k].y, curve);
  }
  // Empty unless the data give it. A weight w counts as a sigma of 1 / sqrt(w).
  [[nodiscard]] std::span<const double> sigma(std::size_t curve, int k) const;
  [[nodiscard]] std::span<const double> variable(std::size_t k, std::size_t curve) const {
    return values(k, curve);
  }
  [[nodiscard]] bool is_point(std::size_t curve, int k, std::size_t place) const {
    return view(curve, k).is_point(static_cast<long long>(place));
  }
  // The places in the curve's data that the model is computed at.
  void find_points(std::size_t curve, std::vector<std::size_t>& places) const;

  [[nodiscard]] std::span<const double> statistics(std::size_t curve) const {
    return numbers(curve).first(recipe_.model.statistics().count());
  }
  [[nodiscard]] std::vector<double> constants(const Layout& layout, std::size_t curve) const;

  // At most `layout.terms` places.
  void pack(const Layout& layout, std::size_t curve, std::span<const std::size_t> places,
            std::span<double> row) const;
  // The whole curve, or an even sample of it.
  void pack(const Layout& layout, std::size_t curve, std::span<double> row) const;

 private:
  struct Observable {
    std::size_t y = 0;  // among the columns
    std::optional<std::size_t> sigma;
    std::vector<Series> series;
    CurveSet set{};
  };

  [[nodiscard]] std::span<const double> values(std::size_t column, std::size_t curve) const {
    return curves_.values(curves_.columns[column], curve - first());
  }
  [[nodiscard]] std::span<const double> numbers(std::size_t curve) const {
    return std::span(numbers_).subspan((curve - first()) * number_count_, number_count_);
  }
  [[nodiscard]] int observables() const { return static_cast<int>(observables_.size()); }
  [[nodiscard]] Curve view(std::size_t curve, int k) const;
  [[nodiscard]] bool has_point(std::size_t curve, std::size_t place) const;
  [[nodiscard]] std::string place_of(std::size_t curve, std::size_t point) const;

  // Returns the column that stands in for the time, with no infinity.
  std::size_t prepare_for_equations();
  [[nodiscard]] std::string fault_of_times(std::size_t curve) const;
  void summarize(std::size_t curve, Depth depth, Summary& summary);
  [[nodiscard]] long long length_of(std::size_t curve) const;
  void find_numbers(std::size_t curve, Summary& summary);
  [[nodiscard]] std::string fault_along(std::size_t curve) const;
  [[nodiscard]] double noise_of(std::size_t curve, int k) const;

  Curves curves_;  // the variables come first
  const SampleRecipe& recipe_;
  std::vector<Observable> observables_;
  std::optional<std::size_t> log_jacobian_;  // among the columns
  std::vector<Summary> summaries_;
  // For each curve, its statistics and then its constants.
  std::size_t number_count_;
  std::vector<double> numbers_;
};

}  // namespace swarmfit::fit
