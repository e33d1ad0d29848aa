// Draws a front, and lists its points.
#pragma once

#include "formula/problem.hpp"
#include "problem/table.hpp"
#include "report/run_report.hpp"

namespace swarmfit::front {

// `knee` is a row of the table.
void draw_front(const formula::FormulaProblem& stated, const Table& table, std::size_t knee,
                report::RunReport& report);

}  // namespace swarmfit::front
