#include "apps/minimize/black_box/front_result.hpp"

#include <map>

#include "apps/minimize/front/results.hpp"
#include "methods/pareto/choice.hpp"

namespace swarmfit::black_box {

search::Outcome write_front(const Setup& setup, Study& study, ResultSink& sink,
                            report::RunReport* report) {
  const formula::FormulaProblem& stated = setup.stated.problem;
  const std::vector<Trial> calls = study.all_trials();
  std::vector<Trial> points = pareto::chosen_points(
      study.front(), stated.constraints.empty() ? 0 : stated.tolerance, calls);
  std::vector<Record> records;
  std::vector<Status> statuses;
  if (points.empty() || !study.scoring().is_within_tolerance(points[0])) {
    statuses = {points.empty() ? Status::not_finite : Status::infeasible};
    points.assign(1, {});
    records.resize(1);
  }
  std::map<std::vector<double>, std::size_t> places;
  for (std::size_t k = 0; k < calls.size(); ++k) {
    if (calls[k].is_feasible()) places.emplace(calls[k].objectives, k);
  }
  while (records.size() < points.size()) {
    // The way from a call's values to a point and back may change their last digit.
    const Trial& point = points[records.size()];
    const auto call = places.find(point.objectives);
    records.emplace_back().values = call == places.end()
                                        ? setup.domain.values_of(point.x)
                                        : study.history().log.at(call->second).values;
    statuses.push_back(setup.domain.is_at_bound(records.back().values) ? Status::at_bound
                                                                       : Status::ok);
  }
  Table values(records.size());
  study.history().add_values(records, values);
  return front::present(stated, {points, std::move(values), statuses}, sink, report);
}

}  // namespace swarmfit::black_box
