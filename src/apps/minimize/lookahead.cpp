#include "apps/minimize/lookahead.hpp"

#include <algorithm>

#include "runtime/sharing.hpp"

namespace swarmfit::minimization {

Finding Lookahead::find(const Errand& errand) {
  if (communicator_ == nullptr) return seeker_.search(errand);
  if (errand.yardstick != upset_.yardstick || errand.looseness != upset_.looseness) upset_ = errand;
  if (look_up(errand) == ahead_.end()) {
    const std::vector<Errands> hands = deal(errand);
    std::vector<std::vector<Finding>> findings;
    const std::size_t done = runtime::share_out<Errands>(communicator_, hands, findings,
                                                         std::bind_front(&Lookahead::run, this));
    for (std::size_t rank = 0; rank < done; ++rank) {
      for (std::size_t i = 0; i < findings[rank].size(); ++i) {
        const Errand& fresh = hands[rank][i];
        std::erase_if(ahead_, [&](const Done& old) {
          return old.first.search.number == fresh.search.number;
        });
        ahead_.emplace_back(fresh, std::move(findings[rank][i]));
      }
    }
  }
  const auto place = look_up(errand);
  Finding finding = std::move(place->second);
  ahead_.erase(place);
  return finding;
}

void Lookahead::assist() {
  runtime::take_tasks<Errands, std::vector<Finding>>(*communicator_,
                                                     std::bind_front(&Lookahead::run, this));
}

std::vector<Lookahead::Done>::iterator Lookahead::look_up(const Errand& errand) {
  return std::ranges::find_if(
      ahead_, [&](const Done& done) { return seeker_.serves(done.first, done.second, errand); });
}

// A round lasts little longer than its certain search, so that wrong guesses cost little time.
// Short searches are dealt by the handful once the guesses have held for a while.
double Lookahead::round_effort(const Errand& certain) const {
  constexpr double kWorkOfAHandful = 1e9;
  const auto [textbook, other] = schedule_.likely_evaluations(certain.search);
  const double handful = std::min(schedule_.effort_of(certain.spent - upset_.spent, 0) / 4,
                                  kWorkOfAHandful * plan_.particles / plan_.iteration_work());
  return std::max(1.25 * schedule_.effort_of(textbook, other), handful);
}

// Plays the schedule forward as if no search improved on the best, and gives each search to the
// rank with the least to do. The first, which is certain, goes to the leader.
std::vector<Lookahead::Errands> Lookahead::deal(Errand errand) {
  // Hundreds of short searches may lie between two long ones.
  const int steps = std::max(2048, 32 * communicator_->size());
  const double most_load = round_effort(errand);
  std::vector<Errands> hands(communicator_->size());
  std::vector<double> loads(communicator_->size());
  Schedule future = schedule_;
  for (int step = 0; step < steps; ++step) {
    auto [textbook, other] = future.likely_evaluations(errand.search);
    const auto idlest = std::ranges::min_element(loads);
    if (*idlest > 0.75 * most_load) break;
    if (const auto known = look_up(errand); known != ahead_.end()) {
      textbook = known->second.textbook_evaluations;
      other = known->second.evaluations - textbook;
    } else if (const double effort = future.effort_of(textbook, other);
               *idlest + effort <= most_load) {
      hands[idlest - loads.begin()].push_back(errand);
      *idlest += effort;
    }

    future.record(errand.search.sequel, textbook, other, Standing::worse);
    errand.spent += textbook + other;
    const std::int64_t left = seeker_.left_for_swarms(errand.spent);
    if (future.is_finished() || left < plan_.particles) break;
    errand.search = future.next(left);
  }
  std::erase_if(hands, [](const Errands& hand) { return hand.empty(); });
  return hands;
}

void Lookahead::run(const Errands& errands, std::vector<Finding>& findings) {
  findings.clear();
  Meter& meter = seeker_.meter();
  for (const Errand& errand : errands) {
    meter.is_traced = findings.empty();
    findings.push_back(seeker_.search(errand));
    if (meter.outside_stop() != Stop::running) break;
  }
  meter.is_traced = true;
}

}  // namespace swarmfit::minimization
