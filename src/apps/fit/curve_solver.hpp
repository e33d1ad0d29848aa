// What the pipeline asks of the solver on the calling thread.
#pragma once

#include <cstddef>
#include <memory>

#include "apps/fit/results.hpp"
#include "runtime/crew.hpp"
#include "search/solver.hpp"

namespace swarmfit::fit {

struct CurveChunk {
  std::size_t first = 0;
  std::size_t count = 0;

  void serialize(auto& archive) { archive(first, count); }
};

// Each curve's record in a piece reaches as far as its coordinates.
class CurveSolver : public runtime::Worker<CurveChunk> {
 public:
  Timing timing() final { return outcome().timing; }

  [[nodiscard]] virtual search::Outcome outcome() const = 0;
  [[nodiscard]] virtual std::size_t most_in_a_chunk() = 0;
  // Null unless the curves share parameters.
  [[nodiscard]] virtual std::shared_ptr<const Pool> pool() const { return nullptr; }
};

}  // namespace swarmfit::fit
