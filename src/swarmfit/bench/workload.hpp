// One job, ready to be solved again and again: on any device, at any size.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "swarmfit/io/job.hpp"
#include "swarmfit/pose/landmarks.hpp"
#include "swarmfit/pose/model.hpp"
#include "swarmfit/solve/solver.hpp"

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
  // A function.
  Workload(Job job, Observer observer);
  // Keeps the first faces of `source`, and repeats them to make a batch of any size.
  Workload(Job job, Observer observer, Model model, LandmarkSource& source);

  // Resolved, except for its device. It has no time limit, which would hide a device's speed.
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] bool is_batch() const { return std::holds_alternative<PoseJob>(job_.problem); }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  // From a trial's costs to those that the user sees, and back.
  [[nodiscard]] double sign() const { return sign_; }

  [[nodiscard]] Plan plan(const Request& request) const;
  // As `swarmfit run` does, without reading or writing files.
  [[nodiscard]] Trial solve(const Request& request) const;
  // The swarm alone. The costs are its own, which `stop.target` is compared with.
  [[nodiscard]] Trial search(const Request& request) const;
  // Writes rows [first, first + count) to a back end's staging area.
  void stage(std::span<double> staging, std::size_t first, std::size_t count) const;

 private:
  [[nodiscard]] std::unique_ptr<Solver> make_solver(const Request& request) const;
  void keep_solvable(const Faces& faces);
  void resolve_settings();
  void stop_if_interrupted() const;

  Job job_;
  Observer observer_;
  Model model_;
  std::string source_name_;
  int points_ = 0;
  Faces faces_;
  std::size_t rows_ = 1;
  double sign_ = 1;
  std::size_t row_size_ = 1;
  std::vector<double> packed_;  // the rows as the back ends take them
};

}  // namespace swarmfit::bench
