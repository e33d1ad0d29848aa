// The part of a report that shows a black box's calls.
#pragma once

#include "apps/minimize/black_box/history.hpp"
#include "report/run_report.hpp"

namespace swarmfit::black_box {

// `sign` is -1 for a maximum. It copies what it shows.
void add_history(const History& history, const Domain& domain, double sign,
                 report::RunReport& report);

}  // namespace swarmfit::black_box
