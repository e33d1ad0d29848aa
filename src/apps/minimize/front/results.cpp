#include "apps/minimize/front/results.hpp"

#include <algorithm>
#include <numeric>

#include "apps/minimize/front/report.hpp"
#include "methods/pareto/choice.hpp"

namespace swarmfit::front {
namespace {

void add_column(const Column& column, std::span<const std::size_t> order, Table& table) {
  if (column.is_text()) {
    std::ranges::transform(order, table.add_texts(column.name).begin(),
                           [&](std::size_t k) { return column.texts[k]; });
  } else {
    std::ranges::transform(order, table.add_numbers(column.name, column.kind).begin(),
                           [&](std::size_t k) { return column.numbers[k]; });
  }
}

// An objective that is a parameter has one column. A parameter called knee takes that one's place.
Table table_of(const formula::FormulaProblem& stated, const Rows& rows,
               std::span<const std::size_t> order, std::size_t knee) {
  Table table(order.size());
  std::ranges::transform(order, table.add_texts("status").begin(),
                         [&](std::size_t k) { return name_of(rows.statuses[k]); });
  for (std::size_t i = 0; i < stated.objectives.size(); ++i) {
    const formula::Goal& goal = stated.objectives[i];
    std::ranges::transform(order, table.add_numbers(goal.name).begin(), [&](std::size_t k) {
      const std::vector<double>& objectives = rows.points[k].objectives;
      return objectives.empty() ? not_a_number() : stated.sign_of(goal) * objectives[i] + 0.0;
    });
  }
  for (const Column& column : rows.values.columns()) {
    if (std::ranges::count(stated.objectives, column.name, &formula::Goal::name) == 0)
      add_column(column, order, table);
  }
  if (rows.values.has("knee")) return table;
  std::ranges::transform(order, table.add_numbers("knee", ColumnKind::integer).begin(),
                         [&](std::size_t k) { return k == knee ? 1 : 0; });
  return table;
}

}  // namespace

search::Outcome present(const formula::FormulaProblem& stated, const Rows& rows, ResultSink& sink,
                        report::RunReport* report) {
  const bool is_found = is_solved(rows.statuses.at(0));
  std::vector<std::size_t> order(rows.points.size());
  std::iota(order.begin(), order.end(), 0);
  // The column rises, even if its objective is maximized.
  const bool is_reversed = stated.sign_of(stated.objectives[0]) < 0;
  if (is_reversed) std::ranges::reverse(order);
  const std::size_t knee = is_found ? pareto::knee_of(rows.points) : order.size();

  const Table table = table_of(stated, rows, order, knee);
  sink.begin(table_of(stated, rows, {}, knee));
  sink.write(table);
  if (report != nullptr) {
    draw_front(stated, table, is_reversed ? order.size() - 1 - knee : knee, *report);
  }
  search::Outcome outcome;
  outcome.rows = table.rows();
  outcome.unsolved = is_found ? 0 : 1;
  return outcome;
}

}  // namespace swarmfit::front
