// The importer of version 1, which saved the local variables of each loop that was running. Those
// loops are gone, so this file is the only description of that format, and it does not change.
#pragma once

#include <string>

#include "checkpoint/records.hpp"
#include "problem/plan.hpp"

namespace swarmfit::checkpoint {

// What the records leave out.
struct Version1Job {
  const Plan& plan;
  Table columns;  // without rows
  bool is_plain = false;
  bool is_clip = false;
};

Piece import_piece(std::string bytes, const Version1Job& job);
Snapshot import_work(std::string bytes, const Version1Job& job);

}  // namespace swarmfit::checkpoint
