// `minimize` and `maximize` with `each`, whose result has a row for each problem of a table.
#pragma once

#include <memory>

#include "apps/minimize/each/input.hpp"
#include "formats/broken_rows.hpp"
#include "formula/problem.hpp"
#include "search/solver.hpp"

namespace swarmfit::report {
class RunReport;
}

namespace swarmfit::each {

// Both read the whole table, and throw InputError. The report may be null.
std::unique_ptr<search::Solver> make_table_solver(const formula::FormulaProblem& stated,
                                                  const TableInput& input, const Settings& settings,
                                                  const formats::Warn& warn,
                                                  report::RunReport* report = nullptr);
// It also fills in the settings.
std::size_t count_bad_rows(const formula::FormulaProblem& stated, const TableInput& input,
                           Settings& settings, const formats::Warn& warn);

}  // namespace swarmfit::each
