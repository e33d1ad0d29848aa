// Decides how much agreement a curve's searches must reach. A job of many curves first tries a
// sample of them thoroughly, to learn how often a search fails and what a good fit looks like.
#pragma once

#include "apps/fit/policy.hpp"

namespace swarmfit::fit {

// The first curve that can be solved from each of so many stretches of the table, whose order often
// means something. It adds them to `open`.
std::vector<std::size_t> sample_curves(const Setup& setup, std::size_t stretches, OpenCurves& open);

// It adds its sample to `open`, which the runner packs from. The trial is not saved. Every rank and
// every resumed run repeats it, with the same result.
Demands demands_for(const Setup& setup, OpenCurves& open, search::SwarmRunner& runner,
                    const runtime::Context& context);

}  // namespace swarmfit::fit
