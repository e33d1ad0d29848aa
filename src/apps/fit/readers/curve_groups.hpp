// From a table's rows, in any order, to curves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "apps/fit/curves.hpp"

namespace swarmfit::fit::readers {

// Joins the parts of an id until `finish` makes it a '/', so that a/b, c and a, b/c stay apart.
inline constexpr char kIdJoint = '\0';

class CurveGroups {
 public:
  // The rows from this one until the next call belong to `id`. Without a call all are one curve.
  void start_run(std::size_t row, std::string id);
  // The curve of the latest run.
  void mark_broken();

  // `columns` have a value for each row.
  Curves finish(std::vector<CurveColumn> columns, std::size_t rows) &&;

 private:
  using Index = std::uint32_t;

  Index find_or_add(std::string id);
  Index& slot_of(const std::string& id);
  void regroup(std::vector<double>& values) const;

  Curves curves_;
  // Where the rows are adjacent, these two have one entry for a curve.
  std::vector<std::size_t> run_starts_;
  std::vector<Index> run_curves_;
  // A hash table of places in `curves_.ids`, which takes a tenth of an unordered_map's memory.
  std::vector<Index> slots_;
};

// Stores a column once where all curves have the same values in it.
void share_equal_columns(Curves& curves);

}  // namespace swarmfit::fit::readers
