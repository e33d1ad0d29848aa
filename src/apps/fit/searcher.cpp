#include "apps/fit/searcher.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "runtime/sharing.hpp"

namespace swarmfit::fit {
namespace {

// A polish costs its first point, and again with the linear parameters solved for.
constexpr int kFirstEvaluations = 2;

Plan without_restarts(Plan plan) {
  plan.restarts = 0;
  return plan;
}

// At most.
std::int64_t evaluations_of_one(const Plan& plan) {
  return plan.particles * (plan.iterations + std::int64_t{1}) + kPolishEvaluations;
}

}  // namespace

Searcher::Searcher(const Setup& setup, const search::Observer& observer)
    : setup_(setup),
      engine_(without_restarts(setup.plan), observer, kPolishEvaluations),
      communicator_(setup.shares_searches() ? observer.communicator : nullptr),
      has_starts_(std::ranges::any_of(setup.model.space().axes(),
                                      [](const Axis& axis) { return is_number(axis.start); })) {}

int Searcher::most_searches() const {
  const Plan& plan = setup_.plan;
  const std::int64_t allowed = std::min(plan.restarts, 1 << 30) + 1;
  if (!plan.evaluations) return static_cast<int>(allowed);
  return static_cast<int>(
      std::clamp<std::int64_t>(*plan.evaluations / evaluations_of_one(plan), 1, allowed));
}

bool Searcher::run(std::span<const Search> searches, std::size_t& done, const Take& take,
                   bool traced) {
  const std::size_t ranks = communicator_ == nullptr ? 1 : communicator_->size();
  const std::size_t most = std::min(engine_.backend().capacity(), searches.size() / ranks + 1);
  while (done < searches.size()) {
    tasks_.clear();
    for (auto rest = searches.subspan(done); !rest.empty() && tasks_.size() < ranks;) {
      const auto batch = rest.first(std::min(most, rest.size()));
      tasks_.emplace_back(batch.begin(), batch.end());
      rest = rest.subspan(batch.size());
    }
    const std::size_t finished = runtime::share_out<Searches>(
        communicator_, tasks_, records_, [&](const Searches& batch, Records& records) {
          fly(batch, records, true, traced && done == 0);
        });
    for (std::size_t rank = 0; rank < finished; ++rank) {
      if (records_[rank].evaluations.empty()) return false;
      hand_over(tasks_[rank], records_[rank], done, take);
      done += tasks_[rank].size();
    }
    engine_.observer().offer_save();
    if (engine_.plan().interrupted()) return false;
  }
  return true;
}

void Searcher::assist() {
  engine_.allot(0, 1, 1);
  runtime::take_tasks<Searches, Records>(
      *communicator_,
      [&](const Searches& batch, Records& records) { fly(batch, records, false, false); });
}

// The leader's batches fit its own back end, and another rank's may be smaller.
void Searcher::fly(std::span<const Search> searches, Records& records, bool is_leader,
                   bool traced) {
  records.numbers.clear();
  records.evaluations.clear();
  const auto finish = [&](int evaluations) {
    const std::span<const double> numbers =
        engine_.backend().polish(std::max(evaluations - kFirstEvaluations, 0));
    if (engine_.plan().abandoned()) return;
    if (is_leader) {
      records.in_back_end = numbers;
    } else {
      records.numbers.insert(records.numbers.end(), numbers.begin(), numbers.end());
    }
    for (const search::Effort& effort : efforts_) {
      records.evaluations.push_back(effort.evaluations + std::min(evaluations, kFirstEvaluations));
    }
  };
  while (!searches.empty()) {
    const auto batch = searches.first(std::min(engine_.backend().capacity(), searches.size()));
    pack(batch);
    engine_.run(numbers_, efforts_, finish, traced);
    searches = searches.subspan(batch.size());
  }
}

void Searcher::hand_over(std::span<const Search> searches, const Records& records,
                         std::size_t place, const Take& take) const {
  const std::size_t size = setup_.plan.problem.record_size();
  const std::span<const double> numbers =
      records.numbers.empty() ? records.in_back_end : records.numbers;
  const auto start_of_curve = [&](std::size_t i) {
    while (i > 0 && i < searches.size() && searches[i].curve == searches[i - 1].curve) ++i;
    return i;
  };
  const int threads =
      threads_for(1000.0 * static_cast<double>(searches.size()), setup_.plan.threads);
  in_parallel(searches.size(), threads, [&](std::size_t first, std::size_t last) {
    const std::size_t end = start_of_curve(last);
    for (std::size_t i = start_of_curve(first); i < end; ++i) {
      take(place + i, numbers.subspan(i * size, size), records.evaluations[i]);
    }
  });
}

void Searcher::pack(std::span<const Search> searches) {
  const std::size_t size = setup_.plan.problem.form.row_size();
  const std::span<double> rows = engine_.backend().staging();
  numbers_.resize(searches.size());
  efforts_.resize(searches.size());
  const double work =
      (1000 + 30.0 * static_cast<double>(size)) * static_cast<double>(searches.size());
  in_parallel(searches.size(), threads_for(work, setup_.plan.threads),
              [&](std::size_t first, std::size_t last) {
                for (std::size_t i = first; i < last; ++i) {
                  const auto [curve, number] = searches[i];
                  const std::span<double> row = rows.subspan(i * size, size);
                  if (i > first && searches[i - 1].curve == curve) {
                    std::copy_n(row.data() - size, size, row.begin());
                  } else {
                    setup_.samples.pack(setup_.layout, curve, row);
                  }
                  row[kAcrossMagnitudes] = !setup_.is_plain() && number % 2 == 1 ? 1 : 0;
                  row[kFromStart] = has_starts_ && number == 0 ? 1 : 0;
                  numbers_[i] =
                      static_cast<Uint32>(curve) + 0x9E3779B9U * static_cast<Uint32>(number);
                  efforts_[i] = {};
                }
              });
}

}  // namespace swarmfit::fit
