// Solves as many faces as the back end takes at once.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "apps/pose/landmarks.hpp"
#include "apps/pose/setup.hpp"
#include "problem/status.hpp"
#include "problem/table.hpp"
#include "search/engine.hpp"

namespace swarmfit::pose {

class ChunkSolver {
 public:
  ChunkSolver(const PoseSetup& setup, const Plan& plan, Strategy strategy,
              const search::Observer& observer);

  search::Engine& engine() { return engine_; }

  // False if an interrupt cut it short. Otherwise the getters describe these faces.
  bool solve(const Faces& faces, std::size_t first_row);

  [[nodiscard]] Table& results() { return results_; }  // which the caller may move away
  [[nodiscard]] const std::vector<Status>& statuses() const { return statuses_; }
  // See portable/models/pose_polish.hpp. It means nothing for a face that was not solved.
  [[nodiscard]] std::span<const double> record(std::size_t face) const {
    return std::span(bests_).subspan(face * record_size_, record_size_);
  }

 private:
  template <class Body>
  void for_faces(double work_per_face, const Body& body) const;
  [[nodiscard]] std::span<double> row(std::size_t face) const;
  std::span<double> best(std::size_t face);

  void pack(const Faces& faces);
  void keep_better(int evaluations);
  void write_results(const Faces& faces);

  const PoseSetup& setup_;
  bool settles_early_;
  search::Engine engine_;
  std::size_t record_size_;

  std::span<double> rows_;
  std::vector<Status> statuses_;
  std::vector<search::Effort> efforts_;
  std::vector<double> bests_;
  Table results_;
};

}  // namespace swarmfit::pose
