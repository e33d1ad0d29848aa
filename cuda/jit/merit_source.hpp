// The CUDA source of the swarm of minima, or of the search of rows, for one formula. A team of
// lanes shares out each loop.
#pragma once

#include <string>
#include <vector>

#include "cuda/kernels/minima_launch.hpp"
#include "problem/merit_problem.hpp"

namespace swarmfit::gpu {

struct MeritKernel {
  MinimaShape shape;
  Precision precision;
  std::string source;  // of `merit_job`
  // It opens with a start and a count for each loop. From that start, each turn of the team has a
  // line of its lanes' indices for each list that the loop reads.
  std::vector<int> places;
};

// The team suits a swarm of some thousand particles, unless `lanes` is given.
MeritKernel merit_kernel(const MeritProblem& problem, Precision precision, int lanes = 0);

}  // namespace swarmfit::gpu
