#include "swarmfit/solve/lookahead.hpp"

#include <algorithm>

#include "swarmfit/solve/sharing.hpp"

namespace swarmfit {

Finding Lookahead::find(const Errand& errand) {
  if (crew_ == nullptr) return seeker_.search(errand);
  if (look_up(errand) == ahead_.end()) {
    const std::vector<Errands> hands = deal(errand);
    std::vector<std::vector<Finding>> findings;
    const std::size_t done =
        share_out<Errands>(crew_, hands, findings, std::bind_front(&Lookahead::run, this));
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
  take_tasks<Errands, std::vector<Finding>>(*crew_, std::bind_front(&Lookahead::run, this));
}

std::vector<Lookahead::Done>::iterator Lookahead::look_up(const Errand& errand) {
  return std::ranges::find_if(
      ahead_, [&](const Done& done) { return seeker_.serves(done.first, done.second, errand); });
}

// Plays the schedule forward as if no search improved on the best, and gives each search to the
// rank with the least to do. The first, which is certain, goes to the leader.
std::vector<Lookahead::Errands> Lookahead::deal(Errand errand) {
  constexpr int kMostForARank = 32;
  // Less work than this, a few milliseconds, is not worth a round of messages.
  const double least_effort = 1e7 * plan_.particles / plan_.iteration_work();
  std::vector<Errands> hands(crew_->size());
  std::vector<double> loads(crew_->size());
  Schedule future = schedule_;
  for (int step = 0; step < kMostForARank * crew_->size(); ++step) {
    auto [textbook, other] = future.likely_evaluations(errand.search);
    if (const auto known = look_up(errand); known != ahead_.end()) {
      textbook = known->second.textbook_evaluations;
      other = known->second.evaluations - textbook;
    } else {
      const auto idlest = std::ranges::min_element(loads);
      hands[idlest - loads.begin()].push_back(errand);
      *idlest += future.effort_of(textbook, other);
    }
    const auto [lightest, heaviest] = std::ranges::minmax(loads);
    if (lightest >= std::max(0.8 * heaviest, least_effort)) break;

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
  for (const Errand& errand : errands) {
    findings.push_back(seeker_.search(errand));
    if (seeker_.meter().outside_stop() != Stop::running) return;
  }
}

}  // namespace swarmfit
