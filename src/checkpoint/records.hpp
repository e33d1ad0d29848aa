// What a checkpoint holds. All of it but `Snapshot::scratch` is durable: every later release must
// read it. So a change to any `serialize` here needs a new version, and an importer for this one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "backends/backend.hpp"
#include "methods/portable_bytes.hpp"
#include "problem/effort.hpp"
#include "problem/solution.hpp"
#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::checkpoint {

// A stretch of finished problems.
struct Piece {
  Table rows;
  std::vector<Status> statuses;
  // Equally many numbers for each problem, from which a report draws it or a clip makes its row.
  std::vector<double> records;
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<Doubt> doubts = {};  // empty if the release that saved it had none

  [[nodiscard]] std::size_t size() const { return statuses.size(); }
  void serialize(auto& archive) { archive(rows, statuses, records, doubts); }
};

// A particle swarm that is under way. Its draws identify it, whatever batch it was in.
struct Flight {
  Stream stream{};
  backends::SwarmState state;
  Progress<double> progress{};

  void serialize(auto& archive) { archive(stream, state, progress); }
};

// What an unfinished search for a minimum has found, and what it has spent beyond its `Effort`.
struct Lead {
  Solution best;
  std::vector<Solution> unpolished;
  std::int64_t iterations = 0;
  std::int64_t evaluations = 0;
  Stop stop = Stop::running;

  void serialize(auto& archive) { archive(best, unpolished, iterations, evaluations, stop); }
};

// The open problems, which follow those of the last piece.
struct Snapshot {
  std::vector<Effort> efforts;
  std::vector<double> records;  // each problem's best: its cost first, and its point last
  std::vector<Flight> flights;
  std::vector<Lead> leads;
  Table calls;  // the history of a black box
  // The inner state of the methods, and the names and revisions that it is good for.
  std::string scratch_tag;
  std::string scratch;

  void serialize(auto& archive) {
    archive(efforts, records, flights, leads, calls, scratch_tag, scratch);
  }
};

}  // namespace swarmfit::checkpoint
