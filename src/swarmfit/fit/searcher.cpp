#include "swarmfit/fit/searcher.hpp"

#include <algorithm>

#include "swarmfit/core/parallel.hpp"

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

Searcher::Searcher(const Setup& setup, const Observer& observer)
    : setup_(setup),
      engine_(without_restarts(setup.plan), observer, kPolishEvaluations),
      has_starts_(std::ranges::any_of(setup.model.space().axes(), [](const formula::Axis& axis) {
        return is_number(axis.start);
      })) {}

int Searcher::most_searches() const {
  const Plan& plan = setup_.plan;
  const std::int64_t allowed = std::min(plan.restarts, 1 << 30) + 1;
  if (!plan.evaluations) return static_cast<int>(allowed);
  return static_cast<int>(
      std::clamp<std::int64_t>(*plan.evaluations / evaluations_of_one(plan), 1, allowed));
}

bool Searcher::run(std::span<const Search> searches, const Take& take, bool traced) {
  const std::size_t capacity = engine_.backend().capacity();
  const std::size_t size = setup_.plan.problem.record_size();
  for (std::size_t done = 0; done < searches.size(); done += capacity) {
    const auto batch = searches.subspan(done, std::min(capacity, searches.size() - done));
    const auto start_of_curve = [&](std::size_t i) {
      while (i > 0 && i < batch.size() && batch[i].curve == batch[i - 1].curve) ++i;
      return i;
    };
    const auto finish = [&](std::span<Effort>, int evaluations) {
      const std::span<const double> records =
          engine_.backend().polish(std::max(evaluations - kFirstEvaluations, 0));
      if (engine_.plan().abandoned()) return;
      const int threads =
          threads_for(1000.0 * static_cast<double>(batch.size()), setup_.plan.threads);
      in_parallel(batch.size(), threads, [&](std::size_t first, std::size_t last) {
        const std::size_t end = start_of_curve(last);
        for (std::size_t i = start_of_curve(first); i < end; ++i) {
          take(done + i, records.subspan(i * size, size),
               efforts_[i].evaluations + std::min(evaluations, kFirstEvaluations));
        }
      });
    };
    pack(batch);
    engine_.run(numbers_, efforts_, finish, traced && done == 0);
    if (engine_.plan().interrupted()) return false;
  }
  return true;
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
