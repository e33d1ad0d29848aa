#include "apps/fit/dataset.hpp"

#include <algorithm>
#include <cstring>
#include <exception>

#include "base/parallel.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kMostSearchedPoints = 4096;
constexpr std::size_t kMostPointsInARow = 1 << 24;
// A stack with no more points than this, or with few curves, is simply kept.
constexpr std::size_t kMostKeptPoints = 1 << 20;
// A stretch of the first reading stays in a core's cache.
constexpr std::size_t kPointsAtOnce = 1 << 16;

}  // namespace

Dataset::Dataset(CurveSource& source, const FitOptions& options,
                 const std::vector<std::size_t>& variables, std::size_t free_parameters,
                 int threads)
    : recipe_(source.columns(), options, variables, free_parameters),
      stack_(source.expected_points() > kMostKeptPoints ? source.stack(recipe_.columns)
                                                        : CurveStack()),
      count_(stack_.count) {
  if (count_ > kFewCurves) {
    survey_stack(threads);
    return;
  }
  stack_ = {};
  first_ = std::make_shared<Samples>(source.read(recipe_.columns), recipe_, threads);
  count_ = curves_at_once_ = first_->end();
  census_ = census_of(*first_);
}

void Dataset::survey_stack(int threads) {
  curves_at_once_ = kPointsAtOnce / stack_.points + 1;
  const auto read = [this](std::size_t number, bool warns) {
    const std::size_t first = number * curves_at_once_;
    return stack_.read(first, std::min(curves_at_once_, count_ - first), warns);
  };
  first_ = std::make_shared<Samples>(read(0, false), recipe_, 1);
  std::vector<Census> parts((count_ - 1) / curves_at_once_ + 1);
  std::vector<std::exception_ptr> failures(parts.size());
  in_parallel(parts.size(), threads, [&](std::size_t from, std::size_t to) {
    try {
      for (std::size_t i = from; i < to; ++i) parts[i] = census_of({read(i, false), recipe_, 1});
    } catch (...) {
      failures[from] = std::current_exception();
    }
  });
  census_.shared = parts[0].shared;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    // Warnings come in order, and from the caller's thread.
    if (parts[i].broken > 0 && census_.broken <= formats::BrokenRows::kMostWarnings) read(i, true);
    census_.add(parts[i]);
  }
}

Dataset::Census Dataset::census_of(const Samples& samples) const {
  Census census;
  const Curves& curves = samples.curves();
  census.broken = std::ranges::count(curves.broken, 1);
  for (std::size_t curve = samples.first(); curve < samples.end(); ++curve) {
    const Summary& summary = samples.summary(curve);
    if (summary.status != Status::ok) continue;
    ++census.solvable;
    census.points += summary.points;
    census.shortest = std::min(census.shortest, summary.points);
    census.longest = std::max(census.longest, summary.points);
    census.has_gaps = census.has_gaps || summary.points != samples.y(curve).size();
    census.suits_float32 = census.suits_float32 && summary.suits_float32;
  }
  for (std::size_t k = 0; k < recipe_.variables; ++k) {
    const std::span<const double> own = samples.variable(k, samples.first());
    // Comparing bits makes one NaN equal another.
    census.shared.push_back(
        (curves.columns[k].shared || (curves.count() == 1 && count_ > 1)) &&
        std::memcmp(own.data(), first_->variable(k, 0).data(), own.size_bytes()) == 0);
  }
  return census;
}

void Dataset::Census::add(const Census& other) {
  broken += other.broken;
  solvable += other.solvable;
  points += other.points;
  shortest = std::min(shortest, other.shortest);
  longest = std::max(longest, other.longest);
  has_gaps = has_gaps || other.has_gaps;
  suits_float32 = suits_float32 && other.suits_float32;
  for (std::size_t k = 0; k < shared.size(); ++k) shared[k] = shared[k] && other.shared[k];
}

std::shared_ptr<const Samples> Dataset::stretch(std::size_t first, std::size_t count,
                                                int threads) const {
  if (first + count <= first_->end()) return first_;
  return std::make_shared<Samples>(stack_.read(first, count, false), recipe_, threads);
}

void Dataset::scan(const std::function<bool(const Samples&)>& visit) const {
  for (std::size_t first = 0; first < count_; first += curves_at_once_) {
    if (!visit(*stretch(first, std::min(curves_at_once_, count_ - first)))) return;
  }
}

Layout Dataset::layout(bool thins) const {
  const bool is_regular = !census_.has_gaps && census_.shortest >= census_.longest;
  // Every row is as long as the longest, so a few long curves must not set the length.
  const std::size_t usual =
      std::max<std::size_t>(4 * census_.points / std::max<std::size_t>(census_.solvable, 1), 256);
  const std::size_t terms =
      std::min(census_.longest, thins ? std::min(usual, kMostSearchedPoints) : kMostPointsInARow);
  Layout layout{.terms = static_cast<int>(terms),
                .weighted = recipe_.sigma || !is_regular,
                .shared = census_.shared,
                .precision = census_.suits_float32 ? Precision::float32 : Precision::float64};
  if (!is_regular || census_.solvable == 0 || terms < census_.longest) {
    layout.shared.assign(layout.shared.size(), false);
  }
  return layout;
}

std::vector<double> Dataset::constants(const Layout& layout) const {
  std::vector<double> constants(static_cast<std::size_t>(layout.form(1).constants) *
                                layout.stride());
  for (int k = 0; k < std::ssize(layout.shared); ++k) {
    if (!layout.shared[k]) continue;
    std::ranges::copy(first_->variable(k, 0), &constants[layout.variable_offset(k)]);
  }
  return constants;
}

}  // namespace swarmfit::fit
