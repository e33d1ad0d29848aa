// The numbers of a whole curve that bounds and derived values may use: the value of a column that
// has only one, and the min, max and mean of a column, or of a formula of columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formula/program.hpp"
#include "formula/scope.hpp"

namespace swarmfit::fit {

class ColumnStatistics {
 public:
  // What `y` stands for, if there is one observable and no column has that name.
  static constexpr std::size_t kFitted = SIZE_MAX;

  explicit ColumnStatistics(int observables) : has_one_y_(observables == 1) {}

  // Makes the columns known to a formula's scope. Statistic i is a load of `Op::shared` at i.
  formula::ExternalNames names(formula::Graph& graph, const std::vector<std::string>& columns);

  [[nodiscard]] std::size_t count() const { return entries_.size(); }
  // Those of the source that it reads.
  [[nodiscard]] std::vector<std::size_t> columns() const;

  // Min, max and mean are over the fitted `points`. An empty cell is passed over.
  void compute(const std::function<std::span<const double>(std::size_t column)>& cells,
               std::span<const std::size_t> points, std::span<double> results) const;

 private:
  enum class Kind : std::uint8_t { only, min, max, mean };

  struct Entry {
    Kind kind = Kind::only;
    std::size_t column = 0;                // of `only`
    std::optional<formula::Program> body;  // of the others, from earlier statistics
    std::vector<int> inputs;               // those among them that stand for a point's cells
  };

  std::optional<formula::Expr> over_points(std::string_view name, formula::Expr body);

  bool has_one_y_;
  std::vector<Entry> entries_;
};

}  // namespace swarmfit::fit
