// Runs a program at one point, with the same bits as `interpret`, but a block of elements at a
// time. So it chooses each operation once for many elements, and idle threads can share a long
// loop. The polish spends nearly all its time here.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "formula/program.hpp"

namespace swarmfit::formula {

class BlockInterpreter {
 public:
  explicit BlockInterpreter(Program program);

  // Adds to `out`. Any thread may call it.
  void run(const Inputs<double>& inputs, double* out) const;

 private:
  // A block has a column for each node of the body, and then one for each scalar that it reads.
  struct Loop {
    std::vector<NodeId> scalars;
    std::vector<std::array<int, 3>> operands;  // the columns that each node of the body reads
    std::vector<int> results;                  // those that the reductions and the outputs read
    double work = 0;                           // of one element
  };

  void compute_block(std::size_t stage, const Inputs<double>& inputs, const double* values,
                     int first, int count, double* results) const;

  Program program_;
  std::vector<Loop> loops_;
};

}  // namespace swarmfit::formula
