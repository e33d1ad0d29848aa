// A job's problem, kept in memory. A batch keeps its first rows, and repeats them to any size.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "apps/fit/curves.hpp"
#include "apps/pose/landmarks.hpp"
#include "apps/pose/model.hpp"
#include "job/job.hpp"
#include "search/solver.hpp"

namespace swarmfit::bench {

struct Subject {
  std::function<std::unique_ptr<search::Solver>(const Settings&, std::size_t rows)> make_solver;
  std::size_t rows = 1;
  bool is_batch = false;
  double sign = 1;  // from a cost that is lower the better to the one that the user sees, and back
};

Subject subject_of(const job::FunctionJob& job);
Subject subject_of(const formula::FormulaProblem& problem);
// Both fill in what their options leave open.
Subject subject_of(pose::PoseOptions& options, const pose::Model& model,
                   pose::LandmarkSource& source, const search::Observer& observer);
Subject subject_of(fit::FitOptions& options, fit::CurveSource& source);

}  // namespace swarmfit::bench
