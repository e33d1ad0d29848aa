// One job, ready to be solved again and again: on any device, at any size.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "job/job.hpp"

namespace swarmfit::bench {

// Ends a benchmark from wherever it is.
struct Interrupted : std::exception {};

struct Request {
  Settings settings;  // resolved
  std::size_t rows = 1;
};

// One run.
struct Trial {
  Timing timing;
  std::string device;
  std::vector<double> costs;  // of the first rows; lower is better, and unsolved is infinite
  double iterations = 0;      // for each row, over all restarts
  double reached = 0;         // the share of rows that stopped at the target; only from `search`
};

class Workload {
 public:
  Workload(job::Job job, const runtime::Observer& observer);

  // Resolved, except for its device. It has no time limit, which would hide a device's speed.
  [[nodiscard]] const job::Job& job() const { return job_; }
  [[nodiscard]] bool is_batch() const { return job_.kind->is_batch(); }
  [[nodiscard]] std::size_t rows() const { return subject_.rows; }
  // From a trial's costs to those that the user sees, and back.
  [[nodiscard]] double sign() const { return subject_.sign; }

  [[nodiscard]] Plan plan(const Request& request) const;
  // As `swarmfit run` does, without reading or writing files.
  [[nodiscard]] Trial solve(const Request& request) const;
  // The swarm alone. The costs are its own, which `stop.target` is compared with.
  [[nodiscard]] Trial search(const Request& request) const;
  // Its first rows, as the back ends take them.
  [[nodiscard]] std::vector<double> sample_rows(const Request& request) const;

 private:
  [[nodiscard]] std::unique_ptr<search::Solver> make_solver(const Request& request) const;
  void stop_if_interrupted() const;

  job::Job job_;
  job::BenchSubject subject_;
  runtime::Context context_;  // silent, but it can be interrupted
};

}  // namespace swarmfit::bench
