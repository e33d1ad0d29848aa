// The part of the report that shows a table's rows.
#pragma once

#include <functional>

#include "problem/table.hpp"
#include "report/run_report.hpp"

namespace swarmfit::each {

// Returns a function to call with each block of results.
std::function<void(const Table&)> list_rows_in(report::RunReport& report);

}  // namespace swarmfit::each
