// The list of the kinds of job.
#include "apps/fit/job.hpp"
#include "apps/minimize/black_box/job.hpp"
#include "apps/minimize/job.hpp"
#include "apps/pose/job.hpp"

namespace swarmfit::job {

std::vector<std::unique_ptr<JobKind>> all_kinds(const Node& root,
                                                const std::optional<BlackBox>& box) {
  std::vector<std::unique_ptr<JobKind>> kinds;
  kinds.push_back(std::make_unique<pose::PoseJob>());
  for (const bool maximize : {false, true}) {
    const Node* const section = root.find(maximize ? "maximize" : "minimize");
    if (box || (section != nullptr && black_box::BlackBoxJob::is_meant_by(*section))) {
      kinds.push_back(std::make_unique<black_box::BlackBoxJob>(box.value_or(BlackBox()), maximize));
    } else {
      kinds.push_back(std::make_unique<minimization::MinimizeJob>(maximize));
    }
  }
  kinds.push_back(std::make_unique<fit::FitJob>());
  return kinds;
}

}  // namespace swarmfit::job
