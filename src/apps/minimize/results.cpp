// Names and fills the columns of a minimum. To add a column, add it here.
#include "apps/minimize/results.hpp"

#include <algorithm>
#include <cmath>

namespace swarmfit::minimization {

Table minimum_results(std::span<const std::string> parameters, std::span<const MinimumRow> rows) {
  Table table(rows.size());
  const auto add_word = [&](const char* name, const auto& word) {
    std::ranges::transform(rows, table.add_texts(name).begin(),
                           [&](const MinimumRow& row) { return name_of(word(row)); });
  };
  const auto add_count = [&](const char* name, auto member) {
    std::ranges::transform(
        rows, table.add_numbers(name, ColumnKind::integer).begin(),
        [&](const MinimumRow& row) { return static_cast<double>(row.effort.*member); });
  };
  const auto add_if_solved = [&](const std::string& name, const auto& cell) {
    std::ranges::transform(rows, table.add_numbers(name).begin(), [&](const MinimumRow& row) {
      return is_solved(row.status) ? cell(row) : std::nan("");
    });
  };

  add_word("status", [](const MinimumRow& row) { return row.status; });
  add_if_solved("cost", [](const MinimumRow& row) { return row.cost + 0.0; });  // never -0
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    add_if_solved(parameters[i], [i](const MinimumRow& row) { return row.values[i]; });
  }
  add_count("iterations", &Effort::iterations);
  add_count("evaluations", &Effort::evaluations);
  add_word("stop", [](const MinimumRow& row) { return row.effort.stop; });
  add_count("searches", &Effort::searches);
  add_count("agreeing", &Effort::agreeing);
  return table;
}

}  // namespace swarmfit::minimization
