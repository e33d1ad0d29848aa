// What every kind of problem offers to the command line and the library.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "problem/plan.hpp"
#include "problem/results.hpp"
#include "problem/settings.hpp"
#include "runtime/context.hpp"
#include "swarmfit/calls.hpp"

namespace swarmfit::search {

struct Outcome {
  Timing timing;
  std::string device;
  std::size_t rows = 0;
  std::size_t unsolved = 0;
  bool interrupted = false;
  // Of the array whose cells the rows are, if they are. Each row's id is then its cell in C order.
  // NOLINTBEGIN(readability-redundant-member-init): they may be left out
  std::vector<std::size_t> shape = {};
  // For a black box: its parameters, the failed call that interrupted it, and its calls.
  std::vector<Call::Parameter> parameters = {};
  std::string failure = {};
  std::function<Table()> history = {};
  // NOLINTEND(readability-redundant-member-init)
};

// Constructing one checks the problem and resolves its settings, so no InputError comes later.
class Solver {
 public:
  virtual ~Solver() = default;

  // With every default filled in.
  [[nodiscard]] virtual const Settings& settings() const = 0;
  [[nodiscard]] virtual const Plan& plan() const = 0;
  // How many rows the results will have, or 0 if that is not known yet.
  [[nodiscard]] virtual std::size_t known_rows() const { return 0; }

  // Before `solve`, for a kind of job that `has_curves`: a second table, with a row for each point.
  virtual void write_curves_to(ResultSink& /*sink*/) {}

  // Only one of the following is called, and only once.
  virtual Outcome solve(ResultSink& sink, const runtime::Context& context) = 0;
  // Does the work that `solve` on rank 0 sends to this rank.
  virtual void assist(runtime::Communicator& communicator) = 0;
  // Up to `most` different rows, as the plan's back end takes them. It is for benchmarks.
  virtual std::vector<double> sample_rows(std::size_t most) = 0;
};

}  // namespace swarmfit::search
