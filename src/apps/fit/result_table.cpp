// To add a column, add it here and to the stage that fills them: portable/models/fit_results.hpp.
#include "apps/fit/result_table.hpp"

namespace swarmfit::fit {

Table with_curve_columns(std::span<const std::string> parameters, Table table) {
  table.add_texts("id");
  table.add_texts("status");
  table.add_numbers("cost");
  for (const std::string& name : parameters) {
    table.add_numbers(name);
    table.add_numbers(name + "_sd", ColumnKind::standard_error);
  }
  for (const char* name : {"evaluations", "searches", "agreeing"}) {
    table.add_numbers(name, ColumnKind::integer);
  }
  return table;
}

}  // namespace swarmfit::fit
