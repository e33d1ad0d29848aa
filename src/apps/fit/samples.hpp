// The curves as a fit uses them: which points count, what is wrong with a curve, and its rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/fit/columns.hpp"
#include "apps/fit/curves.hpp"
#include "apps/fit/layout.hpp"
#include "apps/fit/options.hpp"
#include "portable/models/fit_packing.hpp"
#include "problem/status.hpp"

namespace swarmfit::fit {

// What a job makes of its source's columns.
struct SampleRecipe {
  // Throws InputError.
  SampleRecipe(const std::vector<std::string>& names, const FitOptions& options,
               const std::vector<std::size_t>& variables, std::size_t free_parameters);

  std::vector<std::size_t> columns;  // of the source; the variables come first
  std::size_t variables;
  // Their inputs are places in `columns`.
  Quantity y;
  std::optional<Quantity> sigma;
  std::size_t free_parameters;
  FitLoss loss;
  std::optional<double> knee;

  // For each series of a CurveSet, its place in `columns`. Empty if one has to be computed.
  [[nodiscard]] std::vector<std::size_t> plain_series() const;
  [[nodiscard]] CurveSet set_of(const Series* series) const;
};

// Choosing a layout needs no costs, which take most of the time.
enum class Depth : std::uint8_t { checks, costs };

// A stretch of a job's curves. Its functions take a curve's number in the job.
class Samples {
 public:
  // The curves have the recipe's columns.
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
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  // Why a curve has its status, if the reader has not said so.
  [[nodiscard]] std::string fault_of(std::size_t curve) const;

  [[nodiscard]] std::span<const double> y(std::size_t curve) const { return values(y_, curve); }
  // Empty if none was given.
  [[nodiscard]] std::span<const double> sigma(std::size_t curve) const;
  [[nodiscard]] std::span<const double> variable(std::size_t k, std::size_t curve) const {
    return values(k, curve);
  }
  // The indices of the points that are not gaps.
  void find_points(std::size_t curve, std::vector<std::size_t>& places) const;

  // At most `layout.terms` places.
  void pack(const Layout& layout, std::size_t curve, std::span<const std::size_t> places,
            std::span<double> row) const;
  // The whole curve, or an even sample of it.
  void pack(const Layout& layout, std::size_t curve, std::span<double> row) const;

 private:
  [[nodiscard]] std::span<const double> values(std::size_t column, std::size_t curve) const {
    return curves_.values(curves_.columns[column], curve - first());
  }
  [[nodiscard]] Curve view(std::size_t curve) const;
  void summarize(std::size_t curve, Depth depth, Summary& summary) const;
  [[nodiscard]] double noise_of(std::size_t curve) const;

  Curves curves_;  // the variables come first
  std::size_t variables_;
  std::size_t free_parameters_;
  FitLoss loss_;
  std::optional<double> knee_;
  std::size_t y_ = 0;
  std::optional<std::size_t> sigma_;
  std::vector<Series> series_;
  CurveSet set_{};
  std::vector<Summary> summaries_;
};

}  // namespace swarmfit::fit
