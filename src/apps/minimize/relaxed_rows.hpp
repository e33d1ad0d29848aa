// The back end on which branch and bound descends, made when it is first needed.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "backends/row_backend.hpp"
#include "methods/branching.hpp"
#include "problem/objective.hpp"

namespace swarmfit::minimization {

// Any thread may call it.
class RelaxedRows {
 public:
  // Null if the objective has nothing to relax.
  static std::unique_ptr<RelaxedRows> make(const Objective& objective, Device device);

  RelaxedRows(Relaxation relaxation, Device device);

  [[nodiscard]] const GradientOffer& offer() const { return offer_; }
  // Searches the method's next batch of nodes, and returns the evaluations that it took.
  std::int64_t advance(Branching& method);

 private:
  Relaxation relaxation_;
  Device device_;
  GradientOffer offer_;
  std::mutex mutex_;
  std::unique_ptr<backends::RowBackend> backend_;
};

}  // namespace swarmfit::minimization
