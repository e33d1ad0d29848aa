// The rows of a table without what instruments and people put around them: units below the header,
// and totals, remarks or other tables after its last row. A repeated header starts a new *block*.
//
// Only the two ends of a block are looked at, so a clean file costs nothing. A row between readable
// ones is always passed on, however broken it is.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/text_table.hpp"

namespace swarmfit::formats {

class TableBody {
 public:
  // NaN for a gap, and nothing for a cell that cannot be read.
  using ReadCell = std::function<std::optional<double>(std::size_t column, std::string_view cell)>;

  // A row is readable if its cells in these columns are.
  TableBody(TextTable& table, std::vector<std::size_t> columns, ReadCell read);

  // Rows of one block, valid until the next call. Empty only at the end.
  std::span<const Row> next();
  // That of the latest rows, from 0.
  [[nodiscard]] std::size_t block() const { return block_; }
  // Names the skipped lines, unless those were only a short title and units.
  [[nodiscard]] std::string note() const;

 private:
  bool refill();
  [[nodiscard]] std::size_t end_of_units(std::size_t end);
  [[nodiscard]] std::size_t start_of_footer(std::size_t end) const;
  [[nodiscard]] std::size_t start_of_hold(std::size_t end) const;
  [[nodiscard]] bool is_readable(const Row& row) const;
  [[nodiscard]] bool has_value(const Row& row) const;
  [[nodiscard]] bool is_summary(std::size_t place, std::size_t end) const;
  [[nodiscard]] bool starts_like(const Row& row, const Row& readable) const;
  void skip(std::size_t first, std::size_t end);

  TextTable& table_;
  std::vector<std::size_t> columns_;
  ReadCell read_;
  std::vector<Row> rows_;
  std::deque<std::string> held_;  // the text of the first rows, which are from the last reading
  std::size_t place_ = 0;         // of the next row
  std::size_t block_ = 0;
  bool is_at_start_ = true;  // of a block
  bool has_rows_ = false;    // in this block
  bool is_notable_ = false;
  std::vector<std::pair<std::size_t, std::size_t>> skipped_;  // first and last lines
};

}  // namespace swarmfit::formats
