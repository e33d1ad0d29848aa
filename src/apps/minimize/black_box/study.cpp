#include "apps/minimize/black_box/study.hpp"

#include <algorithm>
#include <utility>

namespace swarmfit::black_box {
namespace {

// After so many known points in a row, the searches seem to have nothing new to offer. In a small
// discrete space, any point that is not known is then tried.
constexpr std::int64_t kKnownBeforeEnumerating = 500;
constexpr std::int64_t kKnownBeforeGivingUp = 100'000;
// A run ends if its first calls all fail, since the fault is then hardly in their points.
constexpr std::int64_t kFailuresBeforeGivingUp = 50;

std::variant<Portfolio, FrontSearches> searches_for(const Setup& setup) {
  const formula::FormulaProblem& problem = setup.stated.problem;
  if (problem.has_front()) return FrontSearches(setup.brief, problem);
  return Portfolio(setup.brief);
}

}  // namespace

Study::Study(const Setup& setup)
    : setup_(setup),
      scoring_(setup.stated, setup.domain),
      history_(setup.domain, scoring_),
      either_(searches_for(setup)),
      searches_(std::visit([](Searches& own) -> Searches& { return own; }, either_)) {}

bool Study::is_exhausted() const {
  if (setup_.brief.is_noisy || setup_.brief.is_plain()) return false;
  return distinct_ >= setup_.brief.patterns || known_in_a_row_ >= kKnownBeforeGivingUp;
}

void Study::ask(std::optional<std::size_t> count, double calls_left) {
  const std::size_t most = count.value_or(setup_.longest_group.value_or(setup_.brief.batch));
  const bool is_one_group = !count && setup_.longest_group;
  for (std::size_t k = 0; k < most && ask_one(k == 0 || !is_one_group, calls_left); ++k) {
    if (--calls_left == 0 && !count) break;
  }
}

bool Study::ask_one(bool may_switch, double calls_left) {
  const Brief& brief = setup_.brief;
  while (!is_exhausted()) {
    if (!may_switch && !searches_.is_in_group()) return false;
    if (brief.is_noisy && may_switch && ask_again()) return true;
    if (known_in_a_row_ >= kKnownBeforeEnumerating / (1 + enumerated_) + 10 && may_switch &&
        std::isfinite(brief.patterns) && !brief.is_plain() && ask_unseen()) {
      return true;
    }
    Open wanted;
    const std::optional<Ticket> ticket = searches_.ask(wanted.x, calls_left);
    if (!ticket) return false;
    wanted.ticket = ticket;
    if (request(std::move(wanted))) return true;
    if (open_.empty() && stop() != Stop::running && known_in_a_row_ > kKnownBeforeEnumerating)
      break;
  }
  return false;
}

bool Study::ask_again() {
  if (repeats_.wants_guess(asked(), share_spent_) && !best_.trial.x.empty()) {
    repeats_.begin(portfolio().centre().value_or(best().trial.x), asked(), share_spent_);
  }
  auto again = repeats_.ask();
  return again && request({0, std::move(again->first), {}, {}, {}, again->second, {}});
}

bool Study::ask_unseen() {
  const Box& axes = setup_.brief.axes;
  while (static_cast<double>(enumerated_) < setup_.brief.patterns) {
    Open wanted;
    auto rest = static_cast<double>(enumerated_++);
    for (const Dimension& axis : axes) {
      wanted.x.push_back(axis.is_discrete() ? axis.middle_of(std::fmod(rest, axis.cells()))
                                            : axis.lower);
      if (axis.is_discrete()) rest = std::floor(rest / axis.cells());
    }
    if (request(std::move(wanted))) return true;
  }
  distinct_ = setup_.brief.patterns;
  return false;
}

Study::Open* Study::find_open(std::int64_t number) {
  // Mostly no call before it has closed.
  const auto guess = static_cast<std::size_t>(open_.empty() ? 0 : number - open_[0].number);
  if (guess < open_.size() && open_[guess].number == number) return &open_[guess];
  const auto found = std::ranges::lower_bound(open_, number, {}, &Open::number);
  return found != open_.end() && found->number == number ? &*found : nullptr;
}

void Study::index_open() {
  open_by_values_.clear();
  for (const Open& call : open_)
    open_by_values_.add(HashIndex::hash_of(call.values()), call.number);
}

// If so, it has been answered, or waits with its twin.
bool Study::is_known(Open& wanted, std::uint64_t hash) {
  Open* twin = nullptr;
  open_by_values_.visit(hash, [&](std::int64_t number) {
    Open* const call = find_open(number);
    if (call != nullptr && std::ranges::equal(call->values(), wanted.values())) twin = call;
  });
  if (twin != nullptr) {
    if (wanted.ticket) twin->twins.push_back(*wanted.ticket);
    return true;
  }
  const std::vector<std::size_t> places = history_.log.find(wanted.values(), hash);
  if (places.empty()) return false;
  // The searches take an earlier run's calls for new ones, and so go the way that it went.
  const bool is_new = unclaimed_.erase(places[0]) > 0;
  if (is_new) known_in_a_row_ = 0;
  wanted.reply = finding_of(history_.log.at(places[0]), wanted.values());
  deliver(wanted, is_new);
  return true;
}

bool Study::request(Open wanted) {
  const Brief& brief = setup_.brief;
  if (!setup_.stated.box.bounds) wanted.own_values = setup_.domain.values_of(wanted.x);
  // A textbook swarm evaluates every particle, unless it rounds them.
  const bool may_repeat = brief.is_noisy || (brief.is_plain() && !brief.has_discrete);
  if (!may_repeat || !unclaimed_.empty()) {
    const std::uint64_t hash = HashIndex::hash_of(wanted.values());
    ++known_in_a_row_;
    if (is_known(wanted, hash)) return false;
    open_by_values_.add(hash, next_number_);
  }
  if (!has_adopted_) adopt_earlier();
  known_in_a_row_ = 0;
  ++distinct_;
  wanted.number = next_number_++;
  open_.push_back(std::move(wanted));
  return true;
}

// The searches have left the earlier run's path, or never were on it.
void Study::adopt_earlier() {
  has_adopted_ = true;
  FrontSearches* const of_front = std::get_if<FrontSearches>(&either_);
  of_front != nullptr ? of_front->adopt_all(all_trials()) : searches_.adopt(best().trial);
}

std::vector<Trial> Study::all_trials() {
  std::vector<Trial> trials;
  for (std::size_t place = 0; place < history_.log.size(); ++place) {
    const Record record = history_.log.at(place);
    Trial trial = finding_of(record, record.values).trial;
    scoring_.weigh(trial);
    trial.x = setup_.domain.point_of(record.values).value();
    trials.push_back(std::move(trial));
  }
  return trials;
}

void Study::list_open(std::vector<Call>& calls, std::size_t most) const {
  calls.reserve(std::min(most, unanswered()));
  for (auto at = open_.begin(); at != open_.end() && calls.size() < most; ++at) {
    if (at->reply) continue;
    Call& call = calls.emplace_back();
    call.number = at->number;
    call.x.assign(at->values().begin(), at->values().end());
    call.parameters = setup_.domain.parameters();
  }
}

Finding Study::finding_of(Record record, std::span<const double> values) {
  Trial trial;
  if (record.status <= CallStatus::not_finite) {
    trial = scoring_.score(values, record.cost, record.outputs);
    record.status = scoring_.is_within_tolerance(trial) ? CallStatus::ok : CallStatus::infeasible;
    if (trial.has_failed()) record.status = CallStatus::not_finite;
  }
  const bool has_cost = !trial.has_failed() && trial.objectives.empty();
  record.cost = has_cost ? scoring_.sign() * trial.cost + 0.0 : not_a_number();
  return {std::move(trial), std::move(record)};
}

void Study::answer(Reply& reply, std::vector<Record>* records) {
  Open* const call = find_open(reply.number);
  if (call == nullptr || call->reply) {
    throw InputError("caller: it has replied to call " + std::to_string(reply.number) +
                     ", which is not wanted");
  }
  Record record{reply.number, CallStatus::ok, 0, {}, {}, reply.seconds, {}};
  if (reply.end == Reply::End::returned) {
    reply.message = scoring_.read(reply, record.outputs);
    if (!reply.message.empty()) reply.end = Reply::End::failed;
  }
  if (reply.end != Reply::End::returned) {
    record.status = reply.end == Reply::End::timeout ? CallStatus::timeout : CallStatus::failed;
    record.message = reply.message;
  }
  record.cost = reply.cost;
  history_.log.add(call->reply.emplace(finding_of(std::move(record), call->values())).record,
                   call->values());
  if (records != nullptr) records->push_back(whole_reply(*call).record);
  ++answered_;
  ++evaluations_;
}

Finding Study::whole_reply(const Open& call) {
  Finding finding = call.reply.value();
  finding.trial.x = call.x;
  finding.record.values.assign(call.values().begin(), call.values().end());
  return finding;
}

void Study::keep_if_best(const Open& call) {
  const Trial& trial = call.reply.value().trial;
  if (std::pair(trial.violation, trial.is_feasible() ? trial.cost : 0) <
      std::pair(best_.trial.violation, best_.trial.is_feasible() ? best_.trial.cost : 0)) {
    best_ = whole_reply(call);
  }
}

void Study::deliver(Open& call, bool is_paid) {
  auto& [trial, record] = call.reply.value();
  scoring_.weigh(trial);
  keep_if_best(call);
  has_reply_ = has_reply_ || record.status < CallStatus::failed;
  if (call.guess) {
    repeats_.tell(*call.guess, whole_reply(call));
    return;
  }
  trial.x = std::move(call.x);
  for (const Ticket& twin : call.twins) searches_.tell(twin, trial, false);
  call.ticket ? searches_.tell(*call.ticket, std::move(trial), is_paid) : searches_.adopt(trial);
}

void Study::tell() {
  if (answered_ == 0) return;
  for (Open& call : open_) {
    if (call.reply) deliver(call, true);
  }
  std::erase_if(open_, [](const Open& call) { return call.reply.has_value(); });
  answered_ = 0;
  index_open();
}

void Study::note_budget(double share) {
  constexpr double kTimeToPolish = 0.9;
  share_spent_ = share;
  if (share >= kTimeToPolish && setup_.brief.plan.seconds) searches_.wind_down();
}

Finding Study::best() {
  std::optional<Finding> mean = repeats_.best(scoring_);
  if (mean && (mean->trial.is_feasible() || !best_.trial.is_feasible())) return *std::move(mean);
  Finding found = best_;
  // An interrupt leaves replies that the searches have not been told.
  for (auto at = open_.begin(); answered_ > 0 && at != open_.end(); ++at) {
    if (!at->reply || at->reply->record.status != CallStatus::ok) continue;
    Finding reply = whole_reply(*at);
    reply.trial.violation = 0;
    if (reply.trial.beats(found.trial)) found = std::move(reply);
  }
  return found;
}

Effort Study::effort() const {
  Effort effort = searches_.effort();
  effort.evaluations = evaluations_;
  return effort;
}

bool Study::has_only_failures() const {
  return !has_reply_ && evaluations_ >= kFailuresBeforeGivingUp;
}

Stop Study::stop() {
  const Brief& brief = setup_.brief;
  if (const double target = brief.plan.stop.target; !std::isnan(target)) {
    const auto is_reached = [&](const Trial& trial) {
      return trial.is_feasible() && trial.cost <= target;
    };
    const std::optional<Finding> mean = repeats_.best(scoring_);
    if (brief.is_noisy ? mean && is_reached(mean->trial) : is_reached(best_.trial))
      return Stop::target;
  }
  if (is_exhausted() && open_.empty()) return Stop::stall;
  if (has_only_failures()) return Stop::stall;
  if (!searches_.is_finished()) return Stop::running;
  // A job that sizes its searches is told what ended the last one.
  const Stop last = searches_.effort().stop;
  if (brief.is_plain() || brief.swarm.restarts || brief.swarm.iterations) {
    return last == Stop::target || last == Stop::running ? Stop::stall : last;
  }
  return brief.never_stalls ? Stop::iterations : Stop::stall;
}

Doubt Study::doubt(Stop stop) const {
  const Brief& brief = setup_.brief;
  const bool has_tried_all = !brief.is_noisy && distinct_ >= brief.patterns && open_.empty();
  if (stop == Stop::target || has_tried_all || std::get<Portfolio>(either_).is_confirmed())
    return Doubt::none;
  const bool is_limited = !brief.is_plain() && brief.swarm.restarts;
  return is_limited || is_a_budget(stop) ? Doubt::cut_short : Doubt::unconfirmed;
}

}  // namespace swarmfit::black_box
