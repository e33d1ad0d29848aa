// Names and fills the columns of a minimum. To add a column, add it here.
#include "apps/minimize/results.hpp"

#include <vector>

#include "base/parallel.hpp"

namespace swarmfit::minimization {

namespace {

// `add_values` adds the parameters' columns, and returns those that are to be filled here.
Table results_with(const std::function<std::vector<std::span<double>>(Table&)>& add_values,
                   std::size_t rows, int threads,
                   const std::function<MinimumRow(std::size_t, std::span<double>)>& describe,
                   const std::function<std::string(std::size_t)>& id) {
  Table table(rows);
  const auto ids = id ? table.add_texts("id") : std::span<std::string>();
  const auto status = table.add_texts("status");
  const auto cost = table.add_numbers("cost");
  const std::vector<std::span<double>> values = add_values(table);
  const auto iterations = table.add_numbers("iterations", ColumnKind::integer);
  const auto evaluations = table.add_numbers("evaluations", ColumnKind::integer);
  const auto stop = table.add_texts("stop");
  const auto searches = table.add_numbers("searches", ColumnKind::integer);
  const auto agreeing = table.add_numbers("agreeing", ColumnKind::integer);
  const auto doubt = add_doubts(table);

  in_parallel(rows, threads, [&](std::size_t first, std::size_t last) {
    std::vector<double> scratch(values.size());
    for (std::size_t i = first; i < last; ++i) {
      const MinimumRow row = describe(i, scratch);
      if (id) ids[i] = id(i);
      status[i] = name_of(row.status);
      if (row.status == Status::bad_row) continue;
      iterations[i] = static_cast<double>(row.effort.iterations);
      evaluations[i] = static_cast<double>(row.effort.evaluations);
      stop[i] = name_of(row.effort.stop);
      searches[i] = row.effort.searches;
      agreeing[i] = row.effort.agreeing;
      if (!is_solved(row.status)) continue;
      if (!doubt.empty()) doubt[i] = name_of(row.doubt);
      cost[i] = row.cost + 0.0;  // never -0
      for (std::size_t k = 0; k < values.size(); ++k) values[k][i] = row.values[k];
    }
  });
  return table;
}

}  // namespace

Table minimum_results(std::span<const std::string> parameters, std::size_t rows, int threads,
                      const std::function<MinimumRow(std::size_t, std::span<double>)>& describe,
                      const std::function<std::string(std::size_t)>& id) {
  const auto add_values = [&](Table& table) {
    std::vector<std::span<double>> values;
    for (const std::string& name : parameters) values.push_back(table.add_numbers(name));
    return values;
  };
  return results_with(add_values, rows, threads, describe, id);
}

Table minimum_results(const std::function<void(Table&)>& add_values,
                      std::span<const MinimumRow> rows) {
  const auto add_filled = [&](Table& table) {
    add_values(table);
    return std::vector<std::span<double>>();
  };
  return results_with(add_filled, rows.size(), 1,
                      [&](std::size_t i, std::span<double> /*scratch*/) { return rows[i]; }, {});
}

Table minimum_results(std::span<const std::string> parameters, std::span<const MinimumRow> rows) {
  return minimum_results(parameters, rows.size(), 1,
                         [&](std::size_t i, std::span<double> /*scratch*/) { return rows[i]; });
}

Table released_columns() {
  Table table;
  for (const char* name :
       {"status", "cost", "iterations", "evaluations", "stop", "searches", "agreeing"}) {
    table.add_texts(name);
  }
  return table;
}

}  // namespace swarmfit::minimization
