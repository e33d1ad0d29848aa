// Grouping by id, with an open-addressing hash table and a counting sort.
#include "apps/fit/readers/curve_groups.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "base/memory.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::fit::readers {

void CurveGroups::start_run(std::size_t row, std::string id) {
  if (!run_curves_.empty() && curves_.ids[run_curves_.back()] == id) return;
  // A table that is sorted by time cycles through its curves, so try the next one before hashing.
  const Index next = run_curves_.empty() ? 0 : run_curves_.back() + 1;
  const bool is_next = next < curves_.ids.size() && curves_.ids[next] == id;
  run_starts_.push_back(run_starts_.empty() ? 0 : row);
  run_curves_.push_back(is_next ? next : find_or_add(std::move(id)));
}

void CurveGroups::mark_broken() {
  if (run_curves_.empty()) curves_.broken.resize(1);
  curves_.broken[run_curves_.empty() ? 0 : run_curves_.back()] = 1;
}

CurveGroups::Index& CurveGroups::slot_of(const std::string& id) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = std::hash<std::string>()(id) & mask;
  while (slots_[at] != kFreeSlot && curves_.ids[slots_[at]] != id) at = (at + 1) & mask;
  return slots_[at];
}

CurveGroups::Index CurveGroups::find_or_add(std::string id) {
  std::vector<std::string>& ids = curves_.ids;
  if (ids.size() == kFreeSlot) throw InputError("a table may have up to 4 billion curves");
  if (slots_.size() <= 2 * ids.size()) {
    slots_.assign(std::max<std::size_t>(4 * slots_.size(), 64), kFreeSlot);
    for (Index i = 0; i < ids.size(); ++i) slot_of(ids[i]) = i;
  }
  Index& slot = slot_of(id);
  if (slot == kFreeSlot) {
    slot = static_cast<Index>(ids.size());
    ids.push_back(std::move(id));
    curves_.broken.push_back(0);
  }
  return slot;
}

void CurveGroups::regroup(std::vector<double>& values) const {
  std::vector<double> grouped(values.size());
  std::vector<std::size_t> ends = curves_.starts;
  for (std::size_t run = 0; run < run_curves_.size(); ++run) {
    std::size_t& end = ends[run_curves_[run]];
    for (std::size_t row = run_starts_[run]; row < run_starts_[run + 1]; ++row) {
      grouped[end++] = values[row];
    }
  }
  values = std::move(grouped);
}

Curves CurveGroups::finish(std::vector<CurveColumn> columns, std::size_t rows, Place place) && {
  if (run_curves_.empty()) {
    run_starts_ = {0};
    run_curves_ = {0};
    curves_.broken.resize(1);
  }
  run_starts_.push_back(rows);
  std::vector<std::size_t>& starts = curves_.starts;
  starts.assign(curves_.broken.size() + 1, 0);
  for (std::size_t run = 0; run < run_curves_.size(); ++run) {
    starts[run_curves_[run] + 1] += run_starts_[run + 1] - run_starts_[run];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  if (run_curves_.size() > curves_.count()) {
    require_memory(static_cast<double>(rows * (columns.size() + 1) * sizeof(double)),
                   "the table's rows, to be sorted into curves,");
    for (CurveColumn& column : columns) regroup(column.values);
  }
  for (std::string& id : curves_.ids) std::ranges::replace(id, kIdJoint, '/');
  curves_.columns = std::move(columns);
  share_equal_columns(curves_);
  if (!place) return std::move(curves_);
  curves_.place = [place = std::move(place), starts = std::move(run_starts_),
                   owners = std::move(run_curves_)](std::size_t curve, std::size_t point) {
    for (std::size_t run = 0;; ++run) {
      const std::size_t length = owners[run] == curve ? starts[run + 1] - starts[run] : 0;
      if (point < length) return place(starts[run] + point);
      point -= length;
    }
  };
  return std::move(curves_);
}

void share_equal_columns(Curves& curves) {
  if (curves.count() < 2) return;
  const std::size_t points = curves.points(0);
  for (std::size_t curve = 1; curve < curves.count(); ++curve) {
    if (curves.points(curve) != points) return;
  }
  for (CurveColumn& column : curves.columns) {
    // Compares each curve with the next. Comparing bits makes one NaN equal another.
    const double* const first = column.values.data();
    const std::size_t bytes = (column.values.size() - points) * sizeof(double);
    if (std::memcmp(first, first + points, bytes) != 0) continue;
    column = {.values = std::vector<double>(first, first + points), .shared = true};
  }
}

}  // namespace swarmfit::fit::readers
