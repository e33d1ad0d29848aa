#include "apps/minimize/black_box/policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace swarmfit::black_box {

Policy::Policy(const Setup& setup, Study& study, HistoryFile* file, const search::Budget& budget,
               const runtime::Context& context)
    : setup_(setup),
      study_(study),
      file_(file),
      budget_(budget),
      context_(context),
      traced_steps_(study.searches().steps()),
      traced_iterations_(study.effort().iterations) {}

double Policy::calls_left() const {
  const auto& most = setup_.brief.plan.evaluations;
  return most ? static_cast<double>(*most - study_.asked()) : infinity<double>();
}

double Policy::share_of_budget() const {
  const auto& most = setup_.brief.plan.evaluations;
  const double of_calls =
      most ? static_cast<double>(study_.asked()) / static_cast<double>(*most) : 0;
  return std::max(of_calls, budget_.share_of_time());
}

void Policy::plan_round(std::vector<Call>& round) {
  // A run has one call at least, unless it is resumed.
  const bool is_out_of_time = budget_.is_out_of_time() && study_.asked() > 0;
  if (!failure_.empty() || is_late_ || (is_out_of_time && calls_ == 0)) return;
  const bool is_asynchronous = setup_.stated.is_asynchronous;
  const std::size_t open = study_.unanswered();
  const auto workers = static_cast<std::size_t>(setup_.stated.box.workers);
  if (open == 0) study_.tell();
  if ((open == 0 || is_asynchronous) && !is_out_of_time && calls_left() > 0 &&
      study_.stop() == Stop::running) {
    study_.note_budget(share_of_budget());
    const double free =
        std::clamp(setup_.brief.batch - static_cast<double>(open), 0.0, calls_left());
    study_.ask(is_asynchronous ? std::optional(static_cast<std::size_t>(free)) : std::nullopt,
               calls_left());
    const auto added = static_cast<double>(study_.unanswered() - open);
    const auto width = static_cast<double>(std::max<std::size_t>(workers, 1));
    calls_ += added;
    places_ += std::ceil(added / width) * width;
  }
  const bool lists_all = workers == 0 || context_.ranks() > 1;
  study_.list_open(round, lists_all ? std::numeric_limits<std::size_t>::max() : workers);
}

void Policy::note_failure(const Reply& reply, bool has_returned) {
  // If the first replies all lack what the formulas need, the mistake is in the job.
  constexpr double kMostMisfits = 3;
  const bool is_mistake = has_returned && ++misfits_ >= kMostMisfits;
  const std::string what = fmt::format("call {} failed: {}", reply.number, reply.message);
  if (is_mistake || (reply.end == Reply::End::failed && setup_.stated.raises())) {
    if (failure_.empty()) failure_ = what;
  } else if (failures_++ == 0 && context_.observer.warn) {
    context_.observer.warn(what + "; the search goes on without that point");
  }
}

bool Policy::record(std::span<const Call> /*tasks*/, Replies& replies) {
  is_late_ = is_late_ || (replies.empty() && budget_.is_out_of_time());
  std::vector<Record> records;
  for (Reply& reply : replies) {
    const bool has_returned = reply.end == Reply::End::returned;
    study_.answer(reply, file_ == nullptr ? nullptr : &records);
    if (reply.end == Reply::End::returned) misfits_ = -infinity<double>();
    if (reply.end != Reply::End::returned) note_failure(reply, has_returned);
  }
  if (!records.empty()) file_->append(records);
  // Otherwise the searches hear of a batch only as a whole, so no result depends on its timing.
  if (setup_.stated.is_asynchronous || study_.unanswered() == 0) study_.tell();
  if (context_.observer.trace) trace();
  return failure_.empty();
}

void Policy::trace() {
  const std::int64_t steps = study_.searches().steps();
  if (std::exchange(traced_steps_, steps) == steps) return;
  const Effort effort = study_.effort();
  Finding best = study_.best();
  const bool is_found = study_.scoring().is_within_tolerance(best.trial);
  if (is_found && !best.trial.objectives.empty()) {
    const formula::FormulaProblem& problem = setup_.stated.problem;
    best.record.cost = problem.sign_of(problem.objectives[0]) * best.trial.cost;
  }
  context_.observer.trace(
      {effort.iterations, is_found ? best.record.cost : not_a_number(), budget_.elapsed_ms(),
       effort.evaluations, is_found ? std::span(best.record.values) : std::span<const double>(),
       std::exchange(traced_iterations_, effort.iterations) == effort.iterations});
}

double Policy::share_done(double /*share_of_round*/) {
  return std::min(std::max(share_of_budget(), study_.searches().share_done()), 1.0);
}

Stop Policy::stop() {
  if (!failure_.empty() || context_.observer.is_interrupted()) return Stop::interrupted;
  if (const Stop own = study_.stop(); own != Stop::running) return own;
  if (calls_left() <= 0 && study_.unanswered() == 0) return Stop::evaluations;
  return budget_.is_out_of_time() ? Stop::seconds : Stop::stall;
}

void Policy::warn_of_waste() const {
  constexpr double kLeastBusy = 0.75;
  const auto& warn = context_.observer.warn;
  if (!warn) return;
  if (failures_ > 1)
    warn(fmt::format("{} calls failed; the history has their messages", failures_));
  if (setup_.longest_group && calls_ < kLeastBusy * places_) {
    warn(fmt::format(
        "the workers had no point for {:.0f}% of their turns; set batch to {} to keep them busy",
        100 * (1 - calls_ / places_), setup_.stated.box.workers));
  }
}

}  // namespace swarmfit::black_box
