#include "apps/minimize/front/policy.hpp"

#include <algorithm>
#include <cereal/types/deque.hpp>
#include <utility>

#include "base/bytes.hpp"

namespace swarmfit::front {
namespace {

// Raise it whenever the saved state of the policy or of the swarm changes.
constexpr std::string_view kScratchTag = "front 1";

// The first round only evaluates its points, to learn the sizes of the objectives.
constexpr std::size_t kFirstRound = 32;
constexpr std::size_t kNarrowestRound = 128;
// A small budget is spread over at least so many rounds.
constexpr std::int64_t kFewestRounds = 10;
// A user who has set a budget wants more evidence that the front is complete.
constexpr double kPatienceUnderABudget = 10;

}  // namespace

Policy::Policy(const Setup& setup, const search::Budget& budget, const runtime::Observer& observer)
    : setup_(setup), budget_(budget), observer_(observer), swarm_(setup.swarm) {}

double Policy::share_of_stall() const {
  if (setup_.settings.stop.stall == kStallOff) return 0;
  const bool has_budget = setup_.plan.evaluations || setup_.plan.seconds;
  return swarm_.share_of_stall(has_budget ? kPatienceUnderABudget : 1);
}

void Policy::open_round() {
  const std::int64_t budget = setup_.plan.evaluations.value_or(INT64_MAX);
  std::int64_t left = std::min(budget - evaluations_, budget / kFewestRounds + 1);
  const std::size_t leaders = swarm_.front().leaders().size();
  const std::size_t width = swarm_.rounds() == 0 ? kFirstRound : std::max(kNarrowestRound, leaders);
  const std::array<std::int64_t, 3> longest{1, setup_.brief_descent, setup_.rules.longest_descent};
  while (open_.size() < width && left > 0) {
    // So many cannot overrun the budget.
    const auto affordable = static_cast<std::size_t>(left / longest.back() + 1);
    for (pareto::Proposal& proposal : swarm_.ask(std::min(width - open_.size(), affordable))) {
      const std::int64_t most =
          std::min(longest.at(static_cast<std::size_t>(proposal.descent)), left);
      if (most > 0) open_.push_back({std::move(proposal), static_cast<int>(most)});
      left -= most;
    }
  }
}

void Policy::plan_round(std::vector<Task>& round) {
  if (budget_.is_out_of_time() && evaluations_ > 0) return;
  if (open_.empty() && share_of_stall() < 1) open_round();
  round.assign(open_.begin(), open_.end());
}

bool Policy::record(std::span<const Task> tasks, Landings& landings) {
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    // The host's part of a task takes as long as so many evaluations of a small formula.
    constexpr double kOverhead = 20;
    swarm_.tell(tasks[i].proposal.move, landings[i].trial, kOverhead + landings[i].evaluations);
    evaluations_ += landings[i].evaluations;
    open_.pop_front();
  }
  if (open_.empty()) {
    swarm_.end_round();
    if (observer_.trace) trace();
  }
  return !budget_.is_out_of_time();
}

// It follows the end that is best in the first objective.
void Policy::trace() const {
  const pareto::Front& front = swarm_.front();
  runtime::Step step{swarm_.rounds(), not_a_number(), budget_.elapsed_ms(), evaluations_, {}};
  std::vector<double> values;
  if (!front.leaders().empty()) {
    const Trial& end = front.leaders()[front.anchors()[0]];
    step.cost = setup_.stated.sign_of(setup_.stated.objectives[0]) * end.objectives[0];
    const Table row = setup_.model.values_of({&end, 1});
    for (const Column& column : row.columns()) values.push_back(column.numbers[0]);
    step.x = values;
  }
  observer_.trace(step);
}

double Policy::share_done(double /*share_of_round*/) {
  const auto& most = setup_.plan.evaluations;
  const double spent = most ? static_cast<double>(evaluations_) / static_cast<double>(*most) : 0;
  share_done_ = std::max({share_done_, spent, budget_.share_of_time(), share_of_stall()});
  return std::min(share_done_, 1.0);
}

checkpoint::Snapshot Policy::snapshot(std::span<const Task> /*running*/) {
  checkpoint::Snapshot saved;
  saved.efforts = {{.iterations = swarm_.rounds(), .evaluations = evaluations_}};
  for (const Trial& leader : swarm_.front().leaders()) {
    saved.records.insert(saved.records.end(), leader.x.begin(), leader.x.end());
  }
  saved.scratch_tag = kScratchTag;
  saved.scratch = to_bytes(swarm_, open_);
  return saved;
}

bool Policy::resume(checkpoint::Snapshot saved) {
  evaluations_ = saved.efforts.at(0).evaluations;
  if (saved.scratch_tag == kScratchTag) {
    from_bytes(std::move(saved.scratch), swarm_, open_);
    return true;
  }
  const std::size_t size = setup_.swarm.box.size();
  std::vector<Trial> leaders;
  for (auto rest = std::span(saved.records); rest.size() >= size; rest = rest.subspan(size)) {
    const auto x = rest.first(size);
    leaders.push_back(setup_.model.trial_at({x.begin(), x.end()}));
  }
  swarm_.adopt(leaders);
  return false;
}

}  // namespace swarmfit::front
