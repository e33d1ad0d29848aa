// The list of the kinds of job.
#include "apps/fit/job.hpp"
#include "apps/minimize/job.hpp"
#include "apps/pose/job.hpp"

namespace swarmfit::job {

std::vector<std::unique_ptr<JobKind>> all_kinds() {
  std::vector<std::unique_ptr<JobKind>> kinds;
  kinds.push_back(std::make_unique<pose::PoseJob>());
  kinds.push_back(std::make_unique<minimization::MinimizeJob>(/*maximize=*/false));
  kinds.push_back(std::make_unique<minimization::MinimizeJob>(/*maximize=*/true));
  kinds.push_back(std::make_unique<fit::FitJob>());
  return kinds;
}

}  // namespace swarmfit::job
