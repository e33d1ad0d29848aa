// Ask and tell for the caller: a black box's study, without the driver's loop around it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/jobs.hpp"
#include "apps/minimize/black_box/job.hpp"
#include "apps/minimize/black_box/study.hpp"
#include "base/bytes.hpp"
#include "checkpoint/record_file.hpp"
#include "search/budget.hpp"

namespace swarmfit {
namespace {

constexpr std::string_view kSwarmMagic = "swarmfit swarm 1";

black_box::Setup setup_for_a_swarm(const job::Job& job) {
  const black_box::Statement stated = dynamic_cast<black_box::BlackBoxJob&>(*job.kind).statement();
  if (stated.has_formula() || stated.on_error || !stated.earlier.empty() ||
      !stated.outputs.empty()) {
    throw InputError(
        "a Swarm is told its costs, so it takes no formula, outputs, on_error or earlier");
  }
  return {stated, job.settings};
}

job::Job job_of_a_swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys) {
  job::BlackBox box;
  box.workers = 0;
  box.can_be_ended = false;
  return job_of({}, keys, with_bounds(std::move(box), bounds), "minimize");
}

}  // namespace

class __attribute__((visibility("hidden"))) Swarm::Search {
 public:
  explicit Search(const job::Job& job)
      : identity_(job::identify(job)), setup_(setup_for_a_swarm(job)), study_(setup_) {}

  std::span<const double> ask() {
    if (study_.unanswered() == 0) open(std::nullopt);
    last_asked_ = 0;
    return points_of(untold());
  }

  std::span<const double> ask(std::size_t count) {
    const std::size_t before = study_.unanswered();
    // The searches plan for as many calls at once as the caller makes.
    if (!setup_.stated.batch)
      setup_.brief.batch = static_cast<int>(std::clamp<std::size_t>(before + count, 1, 100'000));
    open(count);
    last_asked_ = study_.unanswered() - before;
    return points_of(std::span<const Call>(untold()).subspan(before));
  }

  void tell(std::span<const double> costs) {
    const std::vector<Call> calls = untold();
    if (calls.empty()) throw InputError("tell: ask for points first");
    if (costs.size() != calls.size() && (costs.size() != last_asked_ || costs.empty())) {
      throw InputError(
          fmt::format("tell: {} costs for {} points; give the points to tell only some",
                      costs.size(), calls.size()));
    }
    answer(std::span(calls).last(costs.size()), costs);
  }

  void tell(std::span<const double> costs, std::span<const double> points) {
    const std::size_t size = setup_.domain.axes().size();
    if (points.size() != costs.size() * size) {
      throw InputError(fmt::format("tell: {} need {} coordinates, and there are {}",
                                   counted(costs.size(), "cost"), costs.size() * size,
                                   points.size()));
    }
    std::vector<Call> calls = untold();
    std::vector<Call> told;
    for (std::size_t k = 0; k < costs.size(); ++k) {
      const auto found = std::ranges::find_if(calls, [&](const Call& call) {
        return std::ranges::equal(call.x, points.subspan(k * size, size));
      });
      if (found == calls.end()) {
        throw InputError(fmt::format(
            "tell: point {} was not asked for, or is told already; keep all of its digits", k));
      }
      told.push_back(std::move(*found));
      found->x.clear();
    }
    answer(told, costs);
  }

  std::string save() {
    const std::string state =
        to_bytes(identity_, study_.snapshot(), is_done, last_asked_, setup_.brief.batch,
                 earlier_seconds_ + budget_.elapsed_ms() / 1e3);
    return std::string(kSwarmMagic) + to_bytes(checkpoint::checksum(state, 0)) + state;
  }

  void restore(std::string_view bytes) {
    const std::size_t head = kSwarmMagic.size() + sizeof(std::uint64_t);
    const std::string state(bytes.substr(std::min(head, bytes.size())));
    if (bytes.substr(0, head) !=
        std::string(kSwarmMagic) + to_bytes(checkpoint::checksum(state, 0))) {
      throw InputError("this is no saved Swarm, or it is damaged or from a later release");
    }
    job::JobIdentity identity;
    checkpoint::Snapshot saved;
    from_bytes(state, identity, saved, is_done, last_asked_, setup_.brief.batch, earlier_seconds_);
    Settings unused;
    job::follow(identity, identity_, "the saved Swarm has other arguments", unused);
    study_.resume(std::move(saved));
    best = study_.best().record;
  }

  [[nodiscard]] std::int64_t evaluations() const { return study_.effort().evaluations; }

  bool is_done = false;
  black_box::Record best;

 private:
  [[nodiscard]] std::vector<Call> untold() const {
    std::vector<Call> calls;
    study_.list_open(calls, std::numeric_limits<std::size_t>::max());
    return calls;
  }

  std::span<const double> points_of(std::span<const Call> calls) {
    points_.clear();
    for (const Call& call : calls) points_.insert(points_.end(), call.x.begin(), call.x.end());
    return points_;
  }

  [[nodiscard]] double share_of_budget(std::int64_t calls) const {
    const Plan& plan = setup_.brief.plan;
    const double seconds = earlier_seconds_ + budget_.elapsed_ms() / 1e3;
    return std::max(
        plan.evaluations ? static_cast<double>(calls) / static_cast<double>(*plan.evaluations) : 0,
        plan.seconds ? seconds / *plan.seconds : 0);
  }

  // Past its budget or its last search, it goes on as if it had none.
  void open(std::optional<std::size_t> count) {
    const auto& most = setup_.brief.plan.evaluations;
    const double left = most && *most > study_.asked() ? static_cast<double>(*most - study_.asked())
                                                       : infinity<double>();
    const double share = share_of_budget(study_.asked());
    study_.note_budget(share < 1 ? share : 0);
    const std::size_t wanted = study_.unanswered() + count.value_or(1);
    study_.ask(count, left);
    for (std::size_t has = wanted; study_.unanswered() < wanted && has != study_.unanswered();) {
      has = study_.unanswered();
      study_.extend();
      study_.ask(count ? std::optional(wanted - has) : count, left);
    }
    is_done = is_done || study_.unanswered() == 0;
  }

  void answer(std::span<const Call> calls, std::span<const double> costs) {
    for (std::size_t k = 0; k < calls.size(); ++k) {
      Reply reply(costs[k]);
      reply.number = calls[k].number;
      reply.seconds = not_a_number();
      study_.answer(reply);
    }
    study_.tell();
    last_asked_ = 0;
    best = study_.best().record;
    is_done = is_done || share_of_budget(evaluations()) >= 1 || study_.stop() != Stop::running;
  }

  job::JobIdentity identity_;
  black_box::Setup setup_;
  black_box::Study study_;
  search::Budget budget_{setup_.brief.plan};
  double earlier_seconds_ = 0;
  std::vector<double> points_;
  std::size_t last_asked_ = 0;  // by the latest `ask(count)`, until the next `tell`
};

Swarm::Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys)
    : search_(new Search(job_of_a_swarm(bounds, keys))) {}

Swarm::Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys,
             std::string_view saved)
    : Swarm(bounds, keys) {
  search_->restore(saved);
}

void Swarm::Release::operator()(Search* search) const { delete search; }

std::span<const double> Swarm::ask() { return search_->ask(); }
std::span<const double> Swarm::ask(std::size_t count) { return search_->ask(count); }
void Swarm::tell(std::span<const double> costs) { search_->tell(costs); }
void Swarm::tell(std::span<const double> costs, std::span<const double> points) {
  search_->tell(costs, points);
}
std::string Swarm::save() const { return search_->save(); }
bool Swarm::is_done() const { return search_->is_done; }
std::span<const double> Swarm::best_x() const { return search_->best.values; }
double Swarm::best_cost() const {
  return search_->best.values.empty() ? infinity<double>() : search_->best.cost;
}
std::int64_t Swarm::evaluations() const { return search_->evaluations(); }

}  // namespace swarmfit
