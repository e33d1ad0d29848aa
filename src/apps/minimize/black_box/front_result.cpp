#include "apps/minimize/black_box/front_result.hpp"

#include "apps/minimize/front/results.hpp"
#include "methods/pareto/choice.hpp"

namespace swarmfit::black_box {

search::Outcome write_front(const Setup& setup, Study& study, ResultSink& sink,
                            report::RunReport* report) {
  const formula::FormulaProblem& stated = setup.stated.problem;
  std::vector<Trial> points = pareto::chosen_points(
      study.front(), stated.constraints.empty() ? 0 : stated.tolerance, study.all_trials());
  std::vector<Record> records;
  std::vector<Status> statuses;
  if (points.empty() || !study.scoring().is_within_tolerance(points[0])) {
    statuses = {points.empty() ? Status::not_finite : Status::infeasible};
    points.assign(1, {});
    records.resize(1);
  }
  while (records.size() < points.size()) {
    const Point& x = points[records.size()].x;
    records.emplace_back().values = setup.domain.values_of(x);
    statuses.push_back(setup.domain.is_at_bound(records.back().values) ? Status::at_bound
                                                                       : Status::ok);
  }
  Table values(records.size());
  study.history().add_values(records, values);
  return front::present(stated, {points, std::move(values), statuses}, sink, report);
}

}  // namespace swarmfit::black_box
