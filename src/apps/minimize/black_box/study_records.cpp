// How a study takes over earlier calls, and how it is saved and resumed.
#include <algorithm>
#include <utility>

#include "apps/minimize/black_box/study.hpp"
#include "base/bytes.hpp"
#include "search/budget.hpp"

namespace swarmfit::black_box {
namespace {

// Raise it whenever the saved state of the study, the portfolio, the schedule or a method changes.
constexpr std::string_view kScratchTag = "black box 2";

// A snapshot's record of the best point, as for a formula. The coordinates follow.
enum BestRecord : unsigned char { kCost, kViolation, kScale, kPoint };

}  // namespace

std::size_t Study::take_earlier(const Table& table, const std::string& origin, bool are_own) {
  std::vector<Record> records = history_.read(table, origin);
  const std::size_t unsuited = table.rows() - records.size();
  const auto is_ok = [](const Record& record) { return record.status <= CallStatus::infeasible; };
  if (!scoring_.has_all_outputs() && std::ranges::any_of(records, is_ok)) {
    throw InputError(origin + ": it has no column for an output that the formulas need");
  }
  if (!setup_.stated.has_formula() && !table.has("cost")) {
    throw InputError(origin + ": no column is called cost, so it is no history of this job");
  }
  // The fault was in the black box, which may have been mended since.
  if (!are_own && std::ranges::none_of(records, is_ok)) return table.rows();
  CallLog& log = history_.log;
  const std::size_t known = log.size();
  for (Record& record : records) {
    const auto is_same = [&](std::size_t place) {
      return place < known && log.at(place).call == record.call;
    };
    const std::vector<std::size_t> twins = log.find(record.values);
    if (log.is_full() || std::ranges::any_of(twins, is_same)) continue;
    if (!scoring_.has_all_outputs()) record.status = std::max(record.status, CallStatus::failed);
    Open call{record.call,
              setup_.domain.point_of(record.values).value(),
              std::move(record.values),
              {},
              {},
              {},
              {}};
    Finding& finding = call.reply.emplace(finding_of(std::move(record), call.values()));
    log.add(finding.record, call.values());
    evaluations_ += are_own ? 1 : 0;
    next_number_ = std::max(next_number_, call.number + 1);
    Open* const waiting = find_open(call.number);
    if (waiting != nullptr && !waiting->reply &&
        std::ranges::equal(waiting->values(), call.values())) {
      waiting->reply = std::move(finding);
      ++answered_;
      continue;
    }
    distinct_ += twins.empty() ? 1 : 0;
    if (!setup_.brief.is_noisy) unclaimed_.insert(log.size() - 1);
    has_adopted_ = false;
    scoring_.weigh(finding.trial);
    keep_if_best(call);
  }
  if (setup_.brief.is_noisy) take_repeats(known);
  return unsuited;
}

// Under noise no path can be retraced, so the run goes on from the earlier one's result.
void Study::take_repeats(std::size_t first) {
  CallLog& log = history_.log;
  for (std::size_t place = first; place < log.size(); ++place) {
    const std::vector<double> values = log.at(place).values;
    const std::vector<std::size_t> twins = log.find(values);
    if (twins.size() < 2 || twins.back() != place) continue;
    std::vector<Finding> calls;
    for (const std::size_t twin : twins) {
      calls.push_back(finding_of(log.at(twin), values));
      calls.back().trial.x = setup_.domain.point_of(values).value();
    }
    repeats_.add(calls);
  }
  if (!has_adopted_) adopt_earlier();
}

checkpoint::Snapshot Study::snapshot() {
  const Trial found = best().trial;
  checkpoint::Snapshot saved;
  saved.efforts = {effort()};
  saved.records = {found.cost, found.violation, 0};
  std::ranges::copy(found.x, std::back_inserter(saved.records));
  saved.calls = history_.table(history_.log.records());
  saved.scratch_tag = kScratchTag;
  const std::string searches = std::visit([](const auto& own) { return to_bytes(own); }, either_);
  saved.scratch =
      to_bytes(scoring_.outputs(), scoring_, searches, repeats_, open_, next_number_, best_,
               has_reply_, unclaimed_, has_adopted_, known_in_a_row_, enumerated_, distinct_);
  return saved;
}

bool Study::resume(checkpoint::Snapshot saved) {
  const std::string origin = "the checkpoint";
  evaluations_ = saved.efforts.at(0).evaluations;
  if (saved.scratch_tag != kScratchTag) {
    if (!setup_.stated.problem.has_front()) import_work(saved);
    if (saved.calls.rows() > 0) take_earlier(saved.calls, origin, false);
    return saved.leads.empty() && (saved.flights.empty() || setup_.brief.is_plain());
  }
  std::vector<OutputShape> outputs;
  std::string searches;
  from_bytes(std::move(saved.scratch), outputs, scoring_, searches, repeats_, open_, next_number_,
             best_, has_reply_, unclaimed_, has_adopted_, known_in_a_row_, enumerated_, distinct_);
  std::visit([&](auto& own) { from_bytes(std::move(searches), own); }, either_);
  for (OutputShape& shape : outputs) scoring_.add_output(std::move(shape));
  for (const Record& record : history_.read(saved.calls, origin))
    history_.log.add(record, record.values);
  answered_ = std::ranges::count_if(open_, [](const Open& call) { return call.reply.has_value(); });
  index_open();
  return true;
}

// It keeps the counts and the best point of all that was under way. A plain swarm flies on.
void Study::import_work(checkpoint::Snapshot& saved) {
  const Plan& plan = setup_.brief.plan;
  Effort effort = saved.efforts[0];
  const std::vector<double>& record = saved.records;
  Solution found{{record.begin() + kPoint, record.end()}, record[kCost], record[kViolation]};
  const double agreed_cost = found.cost;
  for (const checkpoint::Lead& lead : saved.leads) {
    effort.iterations += lead.iterations;
    effort.evaluations += lead.evaluations;
    found.keep_better(lead.best);
    for (const Solution& point : lead.unpolished) found.keep_better(point);
  }
  const auto leader_of = [&](const checkpoint::Flight& flight) {
    const std::size_t width = plan.problem.axes.size();
    const double* const x = &flight.state.best[flight.progress.leader.particle * width];
    return Solution::unconstrained({x, x + width}, flight.progress.leader.cost);
  };
  for (const checkpoint::Flight& flight : saved.flights) {
    effort.iterations += flight.progress.iteration;
    effort.evaluations += search::swarm_evaluations(plan, flight.progress.iteration);
    found.keep_better(leader_of(flight));
  }
  evaluations_ = effort.evaluations;
  has_reply_ = true;
  // With a history, the searches find the best point there, and its outputs too.
  if (saved.calls.rows() == 0 && found.is_feasible()) {
    best_.record = {
        0, CallStatus::ok, scoring_.sign() * found.cost, setup_.domain.values_of(found.x), {}, 0,
        {}};
    best_.trial = {found, {}};
  }
  const bool flies_on = setup_.brief.is_plain() && !saved.flights.empty();
  portfolio().restore(effort, agreed_cost, flies_on);
  portfolio().adopt(best_.trial);
  if (!flies_on) return;
  checkpoint::Flight& flight = saved.flights[0];
  Search& search = portfolio().restart_flight();
  search.best = leader_of(flight);
  auto& swarm = std::get<ParticleSwarm<double>>(search.method);
  swarm.position = std::move(flight.state.position);
  swarm.velocity = std::move(flight.state.velocity);
  swarm.best = std::move(flight.state.best);
  swarm.best_cost = std::move(flight.state.best_cost);
  swarm.progress = flight.progress;
}

}  // namespace swarmfit::black_box
