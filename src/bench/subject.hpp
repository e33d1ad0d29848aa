// A job's problem, kept in memory. A batch keeps its first rows, and repeats them to any size.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "apps/fit/curves.hpp"
#include "job/job.hpp"
#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "search/solver.hpp"

namespace swarmfit::bench {

struct Subject {
  std::function<std::unique_ptr<Solver>(const Settings&, std::size_t rows)> make_solver;
  std::size_t rows = 1;
  bool is_batch = false;
  double sign = 1;  // from a cost that is lower the better to the one that the user sees, and back
};

Subject subject_of(const FunctionJob& job);
Subject subject_of(const FormulaProblem& problem);
// Both fill in what their options leave open.
Subject subject_of(PoseOptions& options, const Model& model, LandmarkSource& source,
                   const Observer& observer);
Subject subject_of(FitOptions& options, CurveSource& source);

}  // namespace swarmfit::bench
