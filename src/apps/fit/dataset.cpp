#include "apps/fit/dataset.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>

#include "apps/refuse.hpp"
#include "base/parallel.hpp"
#include "cuda/backend.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::fit {
namespace {

constexpr std::size_t kMostSearchedPoints = 4096;
constexpr std::size_t kMostPointsInARow = 1 << 24;
// A stack with no more points than this, or with few curves, is simply kept.
constexpr std::size_t kMostKeptPoints = 1 << 20;
// A stretch of the first reading stays in a core's cache.
constexpr std::size_t kPointsAtOnce = 1 << 16;
constexpr std::size_t kPointsAtOnceOnGpu = 1 << 20;

}  // namespace

void check_length(const Model& model, std::size_t points) {
  // The time of a convolution grows with the square of its length.
  constexpr std::size_t kMostConvolved = 1 << 14;
  const std::size_t most = model.convolves() ? kMostConvolved : kMostPointsInARow;
  if (points <= most) return;
  refuse(model.options().formula.origin,
         "a curve has {} points, and this model, which sees all at once, takes at most {}", points,
         most);
}

Dataset::Dataset(CurveSource& source, const Model& model, Device device, int threads)
    : recipe_(model),
      stack_(source.expected_points() > kMostKeptPoints ? source.stack(recipe_.columns)
                                                        : CurveStack()),
      count_(stack_.count) {
  if (count_ > kFewCurves) {
    survey_stack(device, threads);
    return;
  }
  stack_ = {};
  first_ = std::make_shared<Samples>(source.read(recipe_.columns), recipe_, threads);
  count_ = curves_at_once_ = first_->end();
  census_ = census_of(*first_);
}

// Only a variable's own values can tell whether all curves share it.
bool Dataset::lies_on_gpu() const {
  const std::vector<std::size_t> places = recipe_.plain_series();
  if (places.empty() || stack_.elements.empty() || recipe_.packs_gaps()) return false;
  const auto& y = stack_.elements[places[recipe_.variables()]];
  return y && y(0, 1).on_gpu != nullptr &&
         std::ranges::none_of(std::span(stack_.elements).first(recipe_.variables()),
                              [](const auto& elements) { return elements != nullptr; });
}

void Dataset::survey_stack(Device device, int threads) {
  curves_at_once_ = kPointsAtOnce / stack_.points + 1;
  first_ = std::make_shared<Samples>(stack_.read(0, std::min(curves_at_once_, count_), false),
                                     recipe_, 1);
  // An infinity in a shared column breaks every curve, and only the reader sees it.
  if (std::ranges::all_of(first_->summaries(), &Summary::is_broken)) stack_.elements.clear();
  const bool uses_gpu = device.kind == DeviceKind::cuda && lies_on_gpu();
  const std::size_t step = uses_gpu ? kPointsAtOnceOnGpu / stack_.points + 1 : curves_at_once_;
  const auto size_of = [&](std::size_t part) { return std::min(step, count_ - part * step); };
  std::vector<Census> parts((count_ - 1) / step + 1);
  std::vector<std::exception_ptr> failures(parts.size());
  in_parallel(parts.size(), threads, [&](std::size_t from, std::size_t to) {
    try {
      for (std::size_t i = from; i < to; ++i) {
        parts[i] =
            uses_gpu
                ? survey_on_gpu(i * step, size_of(i), device)
                : census_of({stack_.read(i * step, size_of(i), false), recipe_, 1, Depth::checks});
      }
    } catch (...) {
      failures[from] = std::current_exception();
    }
  });
  census_.shared = parts[0].shared;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (failures[i]) std::rethrow_exception(failures[i]);
    // Warnings come in order, and from the caller's thread.
    if (parts[i].broken > 0 && census_.broken <= formats::BrokenRows::kMostWarnings) {
      stack_.read(i * step, size_of(i), true);
    }
    census_.add(parts[i]);
  }
}

Dataset::Census Dataset::survey_on_gpu(std::size_t first, std::size_t count, Device device) const {
  const gpu::CallersGpu callers;
  backends::Executor executor(device);
  Census census;
  census.shared.assign(recipe_.variables(), true);
  for (const Summary& summary : pack_on_gpu(nullptr, first, count, executor).summaries) {
    census.add(summary, stack_.points, 1);
  }
  return census;
}

// Huber's knee and his standard errors need the points on the host, and so does a sample of them.
// Only the host checks a curve that the model sees as a whole.
bool Dataset::suits_gpu(const Layout& layout) const {
  const bool is_whole = !census_.has_gaps && census_.solvable == count_;
  return !stack_.elements.empty() && !recipe_.plain_series().empty() &&
         (is_whole || !recipe_.packs_gaps()) && recipe_.options.loss != FitLoss::huber &&
         std::cmp_equal(layout.terms, census_.longest);
}

PackedCurves Dataset::pack_on_gpu(const Layout* layout, std::size_t first, std::size_t count,
                                  backends::Executor& executor) const {
  std::vector<Series> series = first_->series();
  const std::vector<std::size_t> places = recipe_.plain_series();
  for (std::size_t k = 0; k < series.size(); ++k) {
    if (const auto& elements = stack_.elements[places[k]]) {
      series[k] = {.values = executor.widen(elements(first, count)), .range = {}};
    } else {
      series[k].values = executor.upload(std::span(series[k].values, stack_.points));
    }
  }
  PackCurves stage{.set = recipe_.set_of(executor.upload(series)),
                   .length = static_cast<long long>(stack_.points),
                   .summaries = executor.allocate<Summary>(count)};
  std::vector<unsigned char> has_line;
  if (layout != nullptr) {
    for (const bool is_shared : layout->shared) has_line.push_back(is_shared ? 0 : 1);
    stage.shape = layout->shape();
    stage.has_line = executor.upload(has_line);
    stage.row_size = layout->row_size();
    stage.rows = executor.allocate<double>(count * stage.row_size);
  }
  executor.run(stage, count, 0);
  PackedCurves packed{stage.rows, stage.summaries, std::vector<Summary>(count)};
  executor.download(stage.summaries, std::span(packed.summaries));
  executor.wait();
  return packed;
}

Dataset::Census Dataset::census_of(const Samples& samples) const {
  Census census;
  const Curves& curves = samples.curves();
  for (std::size_t i = 0; i < curves.count(); ++i)
    census.add(samples.summaries()[i], curves.points(i), recipe_.observables.size());
  for (std::size_t k = 0; k < recipe_.variables(); ++k) {
    const std::span<const double> own = samples.variable(k, samples.first());
    // Comparing bits makes one NaN equal another.
    census.shared.push_back(
        (curves.columns[k].shared || (curves.count() == 1 && count_ > 1)) &&
        std::memcmp(own.data(), first_->variable(k, 0).data(), own.size_bytes()) == 0);
  }
  return census;
}

void Dataset::Census::add(const Summary& summary, std::size_t rows, std::size_t observables) {
  broken += summary.is_broken ? 1 : 0;
  if (summary.status != Status::ok) return;
  const auto own = static_cast<std::size_t>(summary.length);
  ++solvable;
  points += own;
  shortest = std::min(shortest, own);
  longest = std::max(longest, own);
  has_gaps = has_gaps || std::cmp_not_equal(summary.points, rows * observables);
  suits_float32 = suits_float32 && summary.suits_float32;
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
  thins = thins && !recipe_.model.spans_curve();
  const bool is_regular = !census_.has_gaps && census_.shortest >= census_.longest;
  // Every row is as long as the longest, so a few long curves must not set the length.
  const std::size_t usual =
      std::max<std::size_t>(4 * census_.points / std::max<std::size_t>(census_.solvable, 1), 256);
  const std::size_t terms =
      std::min(census_.longest, thins ? std::min(usual, kMostSearchedPoints) : kMostPointsInARow);
  if (recipe_.model.spans_curve()) check_length(recipe_.model, census_.longest);
  Layout layout{.terms = static_cast<int>(terms),
                .weighted = recipe_.observables.front().sigma || !is_regular,
                .shared = census_.shared,
                .precision = census_.suits_float32 ? Precision::float32 : Precision::float64,
                .observables = recipe_.options.observables(),
                .packs_gaps = recipe_.packs_gaps() && !is_regular};
  layout.common.assign(recipe_.model.parameters().slots().size(), not_a_number());
  layout.has_order = recipe_.model.equations() != nullptr;
  const bool reads_row = recipe_.options.function || layout.has_order;
  layout.has_tail = recipe_.model.has_constraints() || reads_row;
  if (!is_regular || census_.solvable == 0 || terms < census_.longest || reads_row) {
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
