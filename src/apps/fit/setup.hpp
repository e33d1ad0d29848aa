// Everything about a fit job that is settled before its first curve is solved.
#pragma once

#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "apps/fit/dataset.hpp"
#include "apps/fit/model.hpp"

namespace swarmfit::fit {

struct Setup {
  // Throws InputError.
  Setup(CurveSource& source, FitOptions& stated, const Settings& wishes);

  [[nodiscard]] std::size_t count() const { return dataset.count(); }
  [[nodiscard]] bool is_plain() const { return settings.swarm.strategy == Strategy::plain; }
  // Among ranks, in place of the curves.
  [[nodiscard]] bool shares_searches() const { return count() <= kFewCurves; }
  [[nodiscard]] int parameters() const { return static_cast<int>(model.space().axes().size()); }

  [[nodiscard]] const std::vector<Bounds>& bounds() const { return polish->bounds; }

  FitOptions options;
  Settings settings;
  bool limits_searches;  // by a budget of the job's own
  std::jthread gpu_start;
  std::vector<std::string> columns;
  Model model;
  Dataset dataset;
  Layout layout;
  Plan plan;
  const CurvePolish* polish = nullptr;  // the plan's
};

}  // namespace swarmfit::fit
