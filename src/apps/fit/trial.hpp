// Decides how much agreement a curve's searches must reach. A job of many curves first tries a
// sample of them thoroughly, to learn how often a search fails and what a good fit looks like.
#pragma once

#include "apps/fit/policy.hpp"

namespace swarmfit::fit {

// It adds its sample to `open`, which the runner packs from. The trial is not saved. Every rank and
// every resumed run repeats it, with the same result.
Demands demands_for(const Setup& setup, OpenCurves& open, search::SwarmRunner& runner,
                    const runtime::Context& context);

}  // namespace swarmfit::fit
