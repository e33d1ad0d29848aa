// Searches rows of a table of problems on one device. A task's outcome depends only on the task.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "portable/methods/rows.hpp"
#include "problem/merit_problem.hpp"

namespace swarmfit::backends {

class RowBackend {
 public:
  virtual ~RowBackend() = default;

  virtual void search(const RowBatch& batch) = 0;
  // The tasks that it works on at once.
  [[nodiscard]] virtual std::size_t width() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
};

// Throws MachineError if the device is a GPU that cannot be used.
std::unique_ptr<RowBackend> make_row_backend(const MeritProblem& problem, Device device,
                                             int threads);

}  // namespace swarmfit::backends
