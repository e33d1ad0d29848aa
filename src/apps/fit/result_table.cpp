// Names and fills the columns of a fit's results. To add a column, add it here.
#include "apps/fit/result_table.hpp"

#include <utility>

#include "base/parallel.hpp"

namespace swarmfit::fit {

Table curve_results(std::span<const std::string> parameters, std::size_t rows, int threads,
                    const std::function<void(std::size_t, CurveRow&)>& describe) {
  Table table(rows);
  const auto id = table.add_texts("id");
  const auto status = table.add_texts("status");
  const auto cost = table.add_numbers("cost");
  std::vector<std::span<double>> values;
  std::vector<std::span<double>> errors;
  for (const std::string& name : parameters) {
    values.push_back(table.add_numbers(name));
    errors.push_back(table.add_numbers(name + "_sd", ColumnKind::standard_error));
  }
  const auto evaluations = table.add_numbers("evaluations", ColumnKind::integer);
  const auto searches = table.add_numbers("searches", ColumnKind::integer);
  const auto agreeing = table.add_numbers("agreeing", ColumnKind::integer);

  in_parallel(rows, threads, [&](std::size_t first, std::size_t last) {
    CurveRow curve;
    curve.values = curve.errors = std::vector<double>(parameters.size());
    for (std::size_t i = first; i < last; ++i) {
      describe(i, curve);
      id[i] = std::move(curve.id);
      status[i] = name_of(curve.status);
      if (!is_solved(curve.status)) continue;
      cost[i] = curve.cost;
      for (std::size_t k = 0; k < parameters.size(); ++k) {
        values[k][i] = curve.values[k];
        errors[k][i] = curve.errors[k];
      }
      evaluations[i] = static_cast<double>(curve.evaluations);
      searches[i] = curve.searches;
      agreeing[i] = curve.agreeing;
    }
  });
  return table;
}

}  // namespace swarmfit::fit
