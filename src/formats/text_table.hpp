// Reads tables as programs, spreadsheets and people write them. It finds the separator, the decimal
// mark and the header by itself.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/cells.hpp"
#include "formats/row_reader.hpp"

namespace swarmfit::formats {

inline constexpr std::size_t kPreviewRows = 50;  // enough to get past a preamble

// From the first rows of a table.
Dialect find_dialect(std::span<const Row> rows);

class TextTable {
 public:
  // Scores a row as the header, since only the caller can tell that from a title. 0 means that it
  // is none. Of the rows above the numbers, the highest score wins.
  using IsHeader = std::function<std::size_t(const std::vector<std::string>& names)>;

  // If none of the first rows scores `enough`, it looks further down, in the first megabytes.
  TextTable(const std::filesystem::path& file, const IsHeader& is_header, std::size_t enough = 0,
            const std::string& encoding = {});
  TextTable(std::string_view text, std::string name, const IsHeader& is_header);

  // For rows that are still being written. It waits for the first, and judges the table by that.
  static TextTable by_line(const std::filesystem::path& file, const IsHeader& is_header);

  // The caller names the columns. A header in the file is skipped.
  TextTable(const std::filesystem::path& file, std::vector<std::string> names,
            const std::string& encoding = {});

  [[nodiscard]] const std::string& name() const { return reader_.name(); }
  // The columns' names. If no header was found this is empty, and the table starts at its first row
  // of numbers.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  // The line of the header, or of a row that looked like one although `is_header` refused it. 0 if
  // there is neither.
  [[nodiscard]] std::size_t header_line() const { return header_line_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t fewest_cells() const { return fewest_cells_; }
  // Exact for a small file, extrapolated from the first megabytes of a large one.
  [[nodiscard]] std::size_t expected_rows() const { return expected_rows_; }
  // The first column with this name in any letter case. `name` is in lower case.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  // The first rows, until `next` is called.
  [[nodiscard]] std::span<const Row> preview() const;
  // Up to `most` rows, valid until the next call. Empty only at the end.
  std::span<const Row> next(std::size_t most);
  // The same for the next megabytes, with any repeats of the header. Use only one of the two.
  std::span<const Row> next_with_headers();
  [[nodiscard]] bool is_header(const Row& row) const { return row.text == header_text_; }
  [[nodiscard]] bool is_exhausted() const { return pending_.empty() && reader_.at_end(); }
  // The last line above the table, if it lay far down.
  [[nodiscard]] std::size_t end_of_long_preamble() const { return end_of_long_preamble_; }

  // Before the rows are read. A header may name more than its rows hold, unless that is needed.
  void allow_short_rows(std::size_t needed_cells);
  // The same. Throws InputError if a mark in one of these columns may well group thousands.
  void require_clear_marks(std::span<const std::size_t> columns) const;

  // These may run on many threads. `split` returns whether the row has a cell for each column.
  bool split(const Row& row, Cells& cells) const;
  [[nodiscard]] bool has_number(const Cells& cells) const;
  [[nodiscard]] std::optional<double> number(std::string_view cell) const {
    return cell_number(cell, dialect_.decimal_mark);
  }

  // Messages for when `split` and `number` fail, and the "file:line" that they start with.
  [[nodiscard]] std::string wrong_width(const Row& row, const Cells& cells) const;
  [[nodiscard]] std::string no_number(const Row& row, const Cells& cells, std::size_t column) const;
  [[nodiscard]] std::string place(std::size_t line) const;

 private:
  explicit TextTable(RowReader reader,
                     const std::function<bool(std::span<const Row>)>& are_enough = {});
  void begin_rows(std::size_t bytes);
  bool skip_to_header(const IsHeader& is_header);
  void skip_long_preamble(const std::function<std::size_t(const Row&, Dialect)>& score,
                          std::size_t enough);
  void add_missing_heading();
  void skip_to_numbers();

  RowReader reader_;
  std::span<Row> pending_;
  Dialect dialect_;
  std::vector<std::string> header_;
  std::string header_text_;
  std::size_t header_line_ = 0;
  std::size_t end_of_long_preamble_ = 0;
  std::size_t width_ = 0;
  std::size_t fewest_cells_ = 0;
  std::size_t expected_rows_ = 0;
};

}  // namespace swarmfit::formats
