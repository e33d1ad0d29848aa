// The rows of a black box's Pareto front.
#pragma once

#include "apps/minimize/black_box/study.hpp"
#include "report/run_report.hpp"
#include "search/solver.hpp"

namespace swarmfit::black_box {

// The report may be null.
search::Outcome write_front(const Setup& setup, Study& study, ResultSink& sink,
                            report::RunReport* report);

}  // namespace swarmfit::black_box
