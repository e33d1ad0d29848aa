// Everything about a formula's front that is settled before its first descent.
#pragma once

#include "apps/minimize/front/model.hpp"
#include "methods/pareto/front_swarm.hpp"
#include "portable/methods/rows.hpp"

namespace swarmfit::front {

struct Setup {
  // Throws InputError and formula::TooLarge.
  Setup(formula::FormulaProblem problem, const Settings& wishes);

  formula::FormulaProblem stated;
  Settings settings;
  Model model;
  pareto::SwarmRules swarm;
  RowRules rules{};
  int brief_descent = 0;  // the most evaluations of one
  Plan plan;              // it has the device, the threads and the budgets, and no swarm
};

}  // namespace swarmfit::front
