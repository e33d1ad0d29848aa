// The rows of a front, for a formula and for a black box alike.
#pragma once

#include <span>

#include "formula/problem.hpp"
#include "methods/thrifty/trial.hpp"
#include "problem/results.hpp"
#include "problem/status.hpp"
#include "report/run_report.hpp"
#include "search/solver.hpp"

namespace swarmfit::front {

// The points are in order, as `pareto::chosen_points` gives them. If none was found there is one,
// with no objectives.
struct Rows {
  std::span<const Trial> points;
  Table values;  // of the parameters
  std::vector<Status> statuses;
};

// It writes them to the sink, and draws them in the report if there is one. The outcome has their
// counts.
search::Outcome present(const formula::FormulaProblem& stated, const Rows& rows, ResultSink& sink,
                        report::RunReport* report);

}  // namespace swarmfit::front
