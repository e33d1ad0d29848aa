// Everything about a `minimize` job that is settled before its first search.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/minimize/frame.hpp"
#include "apps/minimize/minima_devices.hpp"
#include "apps/minimize/relaxed_rows.hpp"
#include "methods/minima_swarm.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// Parts of the default strategy to leave out. Only the ablations in benchmarks/ set them.
struct Ablation {
  std::vector<std::string> methods;
  MinimaAblation minima;
};

// Fills in the same defaults for a black box on the host, which has a setup of its own.
Plan resolve_black_box(Settings& settings, Problem problem);

struct Setup {
  // Throws InputError.
  Setup(std::unique_ptr<Objective> to_minimize, const Settings& wishes, Ablation left_out = {});

  [[nodiscard]] bool is_plain() const { return settings.swarm.strategy == Strategy::plain; }
  // Those that are not fixed.
  [[nodiscard]] int dimensions() const { return static_cast<int>(even_frame.box().size()); }
  // Roughly the arithmetic operations in one evaluation.
  [[nodiscard]] double point_work() const { return plan.iteration_work() / plan.particles; }
  // Whether a best point that no other search has confirmed is also polished by CMA-ES.
  [[nodiscard]] bool polishes_kinks() const;
  // The evaluations that are nearly always enough for a polish with an exact gradient.
  [[nodiscard]] int usual_polish() const;
  // The most that any polish may take.
  [[nodiscard]] int longest_polish() const;

  std::unique_ptr<Objective> objective;
  Settings settings;  // the sizes that are left to the strategy stay empty
  Plan plan;
  Ablation without;
  Frame even_frame;
  Frame magnitude_frame;
  std::unique_ptr<MinimaDevices> minima;  // null if the job has no swarm of minima
  std::unique_ptr<RelaxedRows> relaxed;   // null if it has no branch and bound
};

}  // namespace swarmfit::minimization
