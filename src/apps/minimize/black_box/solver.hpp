// Solves a black box: the driver, with its policy and its runner.
#pragma once

#include <memory>

#include "apps/minimize/black_box/statement.hpp"
#include "formats/broken_rows.hpp"
#include "report/run_report.hpp"
#include "search/solver.hpp"

namespace swarmfit::black_box {

// The report may be null. Throws InputError.
std::unique_ptr<search::Solver> make_solver(Statement stated, const Settings& settings,
                                            const formats::Warn& warn, report::RunReport* report);

}  // namespace swarmfit::black_box
