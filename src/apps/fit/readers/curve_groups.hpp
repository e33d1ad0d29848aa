// Groups a table's rows, which may be in any order, into curves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "apps/fit/curves.hpp"

namespace swarmfit::fit::readers {

// Joins the parts of an id while rows are grouped. A '/' would confuse (a/b, c) with (a, b/c), so
// `finish` puts that in only at the end.
inline constexpr char kIdJoint = '\0';

class CurveGroups {
 public:
  // The rows from this one until the next call belong to `id`. Without a call all are one curve.
  void start_run(std::size_t row, std::string id);
  // Marks the curve of the latest run as broken.
  void mark_broken();

  [[nodiscard]] std::size_t count() const { return curves_.ids.size(); }
  // The curve of the latest run.
  [[nodiscard]] std::size_t latest() const { return run_curves_.back(); }

  using Place = std::function<std::string(std::size_t row)>;

  // `columns` have a value for each row.
  Curves finish(std::vector<CurveColumn> columns, std::size_t rows, Place place = {}) &&;

 private:
  using Index = std::uint32_t;
  static constexpr Index kFreeSlot = UINT32_MAX;

  Index find_or_add(std::string id);
  Index& slot_of(const std::string& id);
  void regroup(std::vector<double>& values) const;

  Curves curves_;
  // An entry for each run of rows with one id. A sorted table has one run for each curve.
  std::vector<std::size_t> run_starts_;
  std::vector<Index> run_curves_;
  // A hash table of places in `curves_.ids`, which takes a tenth of an unordered_map's memory.
  std::vector<Index> slots_;
};

// Stores a column once where all curves have the same values in it.
void share_equal_columns(Curves& curves);

}  // namespace swarmfit::fit::readers
