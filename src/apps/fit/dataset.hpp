// All the curves of a job. A table is held in memory, since its rows may come in any order. A large
// stack of arrays is read twice, a stretch at a time: once to choose the layout, and once to fit.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "apps/fit/samples.hpp"
#include "backends/executor.hpp"

namespace swarmfit::fit {

// Up to here each curve can have all the searches that might help it.
inline constexpr std::size_t kFewCurves = 16;

// For a model that spans the curve. Throws InputError.
void check_length(const Model& model, std::size_t points);

// A stretch in the executor's memory, with its summaries there and on the host.
struct PackedCurves {
  const double* rows = nullptr;
  const Summary* summaries_there = nullptr;
  std::vector<Summary> summaries;
};

class Dataset {
 public:
  // Reads what the model needs from the source, which it does not keep. The model must outlive it.
  // The device is the one that the job asks for. Throws InputError.
  Dataset(CurveSource& source, const Model& model, Device device, int threads);
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;

  [[nodiscard]] std::size_t count() const { return count_; }
  // The curves with a row that could not be read.
  [[nodiscard]] std::size_t broken() const { return census_.broken; }

  // It has at least those curves. Any thread may call it.
  [[nodiscard]] std::shared_ptr<const Samples> stretch(std::size_t first, std::size_t count,
                                                       int threads = 1) const;
  // Whether a GPU can take the curves as they lie, and pack them in this layout.
  [[nodiscard]] bool suits_gpu(const Layout& layout) const;
  // Without a layout it only checks them.
  PackedCurves pack_on_gpu(const Layout* layout, std::size_t first, std::size_t count,
                           backends::Executor& executor) const;
  // Visits each curve once, in order, for as long as `visit` returns true.
  void scan(const std::function<bool(const Samples&)>& visit) const;

  // With `thins`, a row takes only a sample of a curve that is very long, or far longer than most.
  [[nodiscard]] Layout layout(bool thins) const;
  [[nodiscard]] std::vector<double> constants(const Layout& layout) const;

 private:
  // The lengths are those of the curves that can be solved.
  struct Census {
    std::size_t broken = 0;
    std::size_t solvable = 0;
    std::size_t points = 0;
    std::size_t shortest = std::numeric_limits<std::size_t>::max();
    std::size_t longest = 1;
    bool has_gaps = false;
    bool suits_float32 = true;
    std::vector<bool> shared;  // for each variable: every curve has the first one's values

    void add(const Summary& summary, std::size_t rows, std::size_t observables);
    void add(const Census& other);
  };

  [[nodiscard]] Census census_of(const Samples& samples) const;
  [[nodiscard]] bool lies_on_gpu() const;
  void survey_stack(Device device, int threads);
  [[nodiscard]] Census survey_on_gpu(std::size_t first, std::size_t count, Device device) const;

  SampleRecipe recipe_;
  CurveStack stack_;  // without a reader if all curves are in `first_`
  std::size_t count_ = 0;
  std::size_t curves_at_once_ = 0;
  std::shared_ptr<const Samples> first_;
  Census census_;
};

// The stretches that a solver is working on.
class OpenCurves {
 public:
  void add(std::shared_ptr<const Samples> stretch) { stretches_.push_back(std::move(stretch)); }
  // Of curves that only a GPU has. They must outlast their use.
  void add(std::size_t first, std::span<const Summary> summaries) {
    first_ = first;
    summaries_ = summaries;
  }
  void clear() { *this = {}; }

  // The one that has this curve.
  [[nodiscard]] const Samples& with(std::size_t curve) const {
    auto stretch = stretches_.begin();
    while (curve < (*stretch)->first() || curve >= (*stretch)->end()) ++stretch;
    return **stretch;
  }
  [[nodiscard]] const Summary& summary(std::size_t curve) const {
    return summaries_.empty() ? with(curve).summary(curve) : summaries_[curve - first_];
  }

 private:
  std::vector<std::shared_ptr<const Samples>> stretches_;
  std::size_t first_ = 0;
  std::span<const Summary> summaries_;
};

}  // namespace swarmfit::fit
