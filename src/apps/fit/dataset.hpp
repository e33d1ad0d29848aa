// All the curves of a job. A table is held in memory, since its rows may come in any order. A large
// stack of arrays is read twice, a stretch at a time: once to choose the layout, and once to fit.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "apps/fit/samples.hpp"

namespace swarmfit::fit {

// Up to here each curve can have all the searches that might help it.
inline constexpr std::size_t kFewCurves = 16;

class Dataset {
 public:
  // Reads y, sigma and the variables from the source, which it does not keep. Throws InputError.
  Dataset(CurveSource& source, const FitOptions& options, const std::vector<std::size_t>& variables,
          std::size_t free_parameters, int threads);

  [[nodiscard]] std::size_t count() const { return count_; }
  // The curves with a row that could not be read.
  [[nodiscard]] std::size_t broken() const { return census_.broken; }

  // It has at least those curves. Any thread may call it.
  [[nodiscard]] std::shared_ptr<const Samples> stretch(std::size_t first, std::size_t count,
                                                       int threads = 1) const;
  // Visits each curve once, in order, for as long as `visit` returns true.
  void scan(const std::function<bool(const Samples&)>& visit) const;

  // With `thins`, a row takes only a sample of a curve that is very long, or far longer than most.
  [[nodiscard]] Layout layout(bool thins) const;
  [[nodiscard]] std::vector<double> constants(const Layout& layout) const;

 private:
  // The counts of points are over the curves that can be solved.
  struct Census {
    std::size_t broken = 0;
    std::size_t solvable = 0;
    std::size_t points = 0;
    std::size_t shortest = std::numeric_limits<std::size_t>::max();
    std::size_t longest = 1;
    bool has_gaps = false;
    bool suits_float32 = true;
    std::vector<bool> shared;  // for each variable: every curve has the first one's values

    void add(const Census& other);
  };

  [[nodiscard]] Census census_of(const Samples& samples) const;
  void survey_stack(int threads);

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
  void clear() { stretches_.clear(); }

  // The one that has this curve.
  [[nodiscard]] const Samples& with(std::size_t curve) const {
    auto stretch = stretches_.begin();
    while (curve < (*stretch)->first() || curve >= (*stretch)->end()) ++stretch;
    return **stretch;
  }
  [[nodiscard]] const Summary& summary(std::size_t curve) const {
    return with(curve).summary(curve);
  }

 private:
  std::vector<std::shared_ptr<const Samples>> stretches_;
};

}  // namespace swarmfit::fit
