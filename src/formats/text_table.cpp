// Guesses a table's dialect and header from its first rows.
#include "formats/text_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

constexpr std::array kSeparators{',', ';', '\t', '|', ' '};

struct Census {
  std::size_t numbers = 0;
  std::size_t with_comma = 0;
  std::size_t with_point = 0;
  std::size_t words = 0;
};

Census take_census(std::span<const Row> rows, char separator) {
  Census census;
  Cells cells;
  for (const Row& row : rows) {
    split_cells(row.text, separator, cells);
    for (const std::string_view cell : cells) {
      const std::size_t mark = cell.find_last_of(".,");
      const bool comma = mark != std::string_view::npos && cell[mark] == ',';
      // In "1, 2" the comma is a separator.
      const auto value = cell.ends_with(',') ? std::nullopt : cell_number(cell, comma ? ',' : '.');
      if (!value) {
        ++census.words;
      } else if (!std::isnan(*value)) {
        ++census.numbers;
        if (mark != std::string_view::npos) ++(comma ? census.with_comma : census.with_point);
      }
    }
  }
  return census;
}

bool is_numeric(const Row& row, char separator) {
  const Census census = take_census({&row, 1}, separator);
  return census.numbers > std::max<std::size_t>(census.words, 1);
}

// Blanks and commas must win by a margin. Blanks also split a padded table with another separator,
// and commas split 1,5;2,5 into as many numbers as semicolons do.
std::size_t separator_weight(char separator) {
  if (separator == ' ') return 2;
  return separator == ',' ? 3 : 4;
}

// pandas heads unnamed columns with 0, 1, 2, ...
bool counts_the_columns(std::span<const std::string_view> cells) {
  if (cells.size() < 4) return false;
  if (cells[0] != "0") cells = cells.subspan(1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return true;
}

bool is_unit(std::string_view cell) {
  constexpr std::array<std::string_view, 7> kUnits{"", "-", "px", "pixel", "pixels", "mm", "unit"};
  std::string unit = lowercase(unquote(cell));
  std::erase_if(unit, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
  return std::ranges::find(kUnits, unit) != kUnits.end();
}

// NumPy writes the header as a comment.
std::vector<std::string> names_in(const Row& row, char separator) {
  Cells cells;
  split_cells(row.text.substr(row.text.starts_with("# ") ? 2 : 0), separator, cells);
  std::vector<std::string> names(filled_width(cells));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = trim(unquote(cells[i]));
  return names;
}

// A row of empty cells does not.
bool names_units(const Row& row, char separator) {
  const std::vector<std::string> names = names_in(row, separator);
  return !names.empty() && std::ranges::all_of(names, is_unit);
}

std::span<const Row> window_at(std::span<const Row> rows, std::size_t first) {
  return rows.subspan(first, std::min(rows.size() - first, kPreviewRows));
}

// Whether the mark at this place is like that in 12.500, which could group thousands.
bool may_group_thousands(std::string_view number, std::size_t mark) {
  const std::size_t start = number.starts_with('-') ? 1 : 0;
  return mark > start && mark <= start + 3 && number[start] != '0' && number.size() == mark + 4 &&
         std::ranges::all_of(number.substr(mark + 1), is_digit);
}

std::size_t size_or_zero(const std::filesystem::path& file) {
  std::error_code error;
  const std::size_t bytes = std::filesystem::file_size(file, error);
  return error ? 0 : bytes;  // a pipe has no size
}

}  // namespace

// The right separator is the one that uncovers the most numbers.
Dialect find_dialect(std::span<const Row> rows) {
  Dialect best;
  std::size_t best_score = 0;
  for (const char separator : kSeparators) {
    const Census census = take_census(rows, separator);
    const std::size_t score = separator_weight(separator) * census.numbers;
    if (score <= best_score) continue;
    best_score = score;
    const bool commas_are_usual = separator == ';' || 2 * census.with_comma > census.numbers;
    const bool decimal_comma = commas_are_usual && census.with_comma > census.with_point;
    best = {.separator = separator, .decimal_mark = decimal_comma ? ',' : '.'};
  }
  return best;
}

TextTable::TextTable(RowReader reader, const std::function<bool(std::span<const Row>)>& are_enough)
    : reader_(std::move(reader)),
      pending_(reader_.next(are_enough)),
      dialect_(find_dialect(preview())) {}

TextTable::TextTable(const std::filesystem::path& file, const IsHeader& is_header,
                     std::size_t enough, const std::string& encoding)
    : TextTable({open_text(file, encoding), file.string()}) {
  skip_long_preamble(
      [&](const Row& row, Dialect dialect) { return is_header(names_in(row, dialect.separator)); },
      enough);
  if (!skip_to_header(is_header)) skip_to_numbers();
  begin_rows(size_or_zero(file));
}

TextTable::TextTable(std::string_view text, std::string name, const IsHeader& is_header)
    : TextTable({std::make_unique<std::istringstream>(std::string(text)), std::move(name)}) {
  if (!skip_to_header(is_header)) skip_to_numbers();
  begin_rows(text.size());
}

TextTable::TextTable(const std::filesystem::path& file, std::vector<std::string> names,
                     const std::string& encoding)
    : TextTable({open_text(file, encoding), file.string()}) {
  header_ = std::move(names);
  fewest_cells_ = width_ = header_.size();
  skip_long_preamble(
      [&](const Row& row, Dialect dialect) {
        const Census census = take_census({&row, 1}, dialect.separator);
        return census.numbers + census.words == width_ && census.numbers >= census.words ? 1 : 0;
      },
      1);
  for (Cells cells; !pending_.empty(); pending_ = pending_.subspan(1)) {
    split(pending_.front(), cells);
    if (has_number(cells) && filled_width(cells) >= std::min<std::size_t>(width_, 2)) break;
    header_text_ = pending_.front().text;
  }
  begin_rows(size_or_zero(file));
}

TextTable TextTable::by_line(const std::filesystem::path& file, const IsHeader& is_header) {
  char of_header = 0;
  const auto has_a_row = [&](std::span<const Row> rows) {
    if (rows.size() == kPreviewRows) return true;
    if (of_header != 0) return !names_units(rows.back(), of_header);
    for (const char separator : kSeparators) {
      if (is_numeric(rows.back(), separator)) return true;
      if (of_header == 0 && is_header(names_in(rows.back(), separator)) > 0) of_header = separator;
    }
    return false;
  };
  TextTable table({open_text(file, {}), file.string(), Pace::by_line}, has_a_row);
  // The first row may have no numbers to judge by.
  if (of_header != 0) table.dialect_.separator = of_header;
  if (!table.skip_to_header(is_header)) table.skip_to_numbers();
  table.begin_rows(0);
  return table;
}

// Once the header is known. `bytes` is the size of the whole text.
void TextTable::begin_rows(std::size_t bytes) {
  while (!pending_.empty() && is_header(pending_.front())) pending_ = pending_.subspan(1);
  expected_rows_ = pending_.size() - std::ranges::count(pending_, header_text_, &Row::text);
  if (!reader_.at_end() && bytes > reader_.bytes_cut()) {
    expected_rows_ = expected_rows_ * bytes / reader_.bytes_cut();
  }
}

// Goes to the first row with the best score. It is scored in the dialect of the rows from there on,
// since the preamble's may be another.
void TextTable::skip_long_preamble(const std::function<std::size_t(const Row&, Dialect)>& score,
                                   std::size_t enough) {
  // A table of words has many candidates, and each takes a look at the rows below it.
  constexpr int kMostCandidates = 400;
  std::size_t best = 0;
  std::size_t best_score = 0;
  for (std::size_t i = 0; i < preview().size() && best_score < enough; ++i) {
    if (const std::size_t own = score(pending_[i], dialect_); own > best_score) {
      best = i;
      best_score = own;
    }
  }
  int candidates = 0;
  for (std::size_t i = 0; i < pending_.size() && best_score < enough; ++i) {
    // After many misses, the lowest score is no longer worth that look.
    const std::size_t to_beat = std::max<std::size_t>(best_score, 2 * candidates / kMostCandidates);
    const auto may_win = [&](char separator) { return score(pending_[i], {separator}) > to_beat; };
    if (std::ranges::none_of(kSeparators, may_win)) continue;
    if (++candidates > kMostCandidates) break;
    const std::size_t own = score(pending_[i], find_dialect(window_at(pending_, i)));
    if (own <= best_score) continue;
    best = i;
    best_score = own;
  }
  // Near the top, the first rows are mostly the table's own.
  if (best < kPreviewRows / 2 && candidates == 0) return;
  const Dialect dialect = find_dialect(window_at(pending_, best));
  if (best_score == 0 || score(pending_[best], dialect) < best_score) return;
  if (best >= kPreviewRows / 2) end_of_long_preamble_ = pending_[best].line - 1;
  pending_ = pending_.subspan(best);
  dialect_ = dialect;
}

bool TextTable::skip_to_header(const IsHeader& is_header) {
  if (pending_.empty()) return false;
  Cells cells;
  split(preview().back(), cells);
  const std::size_t usual_width = filled_width(cells);
  const Row* best = nullptr;
  std::size_t best_score = 0;
  for (const Row& row : preview()) {
    if (best != nullptr && is_numeric(row, dialect_.separator)) break;
    std::vector<std::string> names = names_in(row, dialect_.separator);
    // Between equal scores, the row that is as wide as the table wins.
    const std::size_t score = 2 * is_header(names) + (names.size() == usual_width ? 1 : 0);
    if (score < 2 || score <= best_score) continue;
    best = &row;
    best_score = score;
    header_ = std::move(names);
  }
  if (best == nullptr) return false;
  fewest_cells_ = width_ = header_.size();
  header_text_ = best->text;
  header_line_ = best->line;
  pending_ = pending_.subspan(best - pending_.data() + 1);
  if (!pending_.empty() && split(pending_.front(), cells) &&
      names_units(pending_.front(), dialect_.separator)) {
    pending_ = pending_.subspan(1);
  }
  add_missing_heading();
  return true;
}

// CelebA and R give a first column of names no heading, not even an empty one.
void TextTable::add_missing_heading() {
  Cells cells;
  const auto named_rows = std::ranges::count_if(preview(), [&](const Row& row) {
    split(row, cells);
    if (filled_width(cells) != width_ + 1) return false;
    // R numbers its rows, in quotes unless it is told not to. Between commas that could be half of
    // a decimal number.
    const bool counts =
        dialect_.separator != ',' && cells[0] == std::to_string(&row - pending_.data() + 1);
    return counts || cells[0].starts_with('"') || (!number(cells[0]) && number(cells[width_]));
  });
  if (2 * named_rows <= std::ssize(preview())) return;
  header_.emplace(header_.begin());
  fewest_cells_ = ++width_;
}

void TextTable::skip_to_numbers() {
  Cells cells;
  // The table's width is the most common number of cells, less any at the end that no row fills.
  using RowsAndWidth = std::pair<std::size_t, std::size_t>;
  std::map<std::size_t, RowsAndWidth> by_cell_count;
  RowsAndWidth commonest;
  for (const Row& row : preview()) {
    if (!is_numeric(row, dialect_.separator)) continue;
    split(row, cells);
    auto& [rows, width] = by_cell_count[cells.size()];
    width = std::max(width, filled_width(cells));
    commonest = std::max(commonest, {++rows, width});
  }
  fewest_cells_ = width_ = commonest.second;
  if (width_ == 0) return;

  for (; !pending_.empty(); pending_ = pending_.subspan(1)) {
    const Row& row = pending_.front();
    split(row, cells);
    if (counts_the_columns(cells) && pending_.size() > 1) continue;
    if (2 * cells.size() > width_ && is_numeric(row, dialect_.separator)) return;
    if (take_census({&row, 1}, dialect_.separator).words + 1 >= width_) header_line_ = row.line;
  }
}

void TextTable::allow_short_rows(std::size_t needed_cells) {
  // Between blanks, a heading of two words would shift those after it.
  if (dialect_.separator == ' ' || preview().size() < 3) return;
  std::map<std::size_t, std::size_t> rows_by_width;
  Cells cells;
  for (const Row& row : preview()) {
    if (split(row, cells) && &row > &preview()[1] && !is_header(row)) return;
    ++rows_by_width[filled_width(cells)];
  }
  const auto rows_of = [](const auto& entry) { return entry.second; };
  const std::size_t usual = std::ranges::max_element(rows_by_width, {}, rows_of)->first;
  if (needed_cells <= usual) fewest_cells_ = std::min(usual, width_);
}

// Where a semicolon or a tab separates cells, both marks are in use. One number such as 0.5 settles
// it. Without any, a column that has both 200 and 1.200 is ambiguous.
void TextTable::require_clear_marks(std::span<const std::size_t> columns) const {
  if (dialect_.separator != ';' && dialect_.separator != '\t') return;
  if (dialect_.separator == ';' && dialect_.decimal_mark == ',') return;
  struct Seen {
    bool has_whole = false;
    std::string marked;
    std::size_t line = 0;
  };
  std::vector<Seen> seen(width_);
  Cells cells;
  for (const Row& row : pending_) {
    if (!split(row, cells)) continue;
    for (std::size_t column = 0; column < width_; ++column) {
      const std::string_view cell = cells[column];
      const std::size_t mark = cell.find(dialect_.decimal_mark);
      if (std::isnan(number(cell).value_or(std::nan("")))) continue;
      if (mark == std::string_view::npos) {
        seen[column].has_whole = seen[column].has_whole || cell != "0";
      } else if (!may_group_thousands(cell, mark)) {
        return;
      } else if (seen[column].line == 0 && (dialect_.separator == ';' || cell.ends_with('0'))) {
        seen[column].marked = cell;
        seen[column].line = row.line;
      }
    }
  }
  for (const std::size_t column : columns) {
    if (column >= width_ || !seen[column].has_whole || seen[column].line == 0) continue;
    throw InputError(fmt::format(
        "{}: column {}: '{}' is ambiguous among whole numbers; write numbers without thousands "
        "separators, or all of them with decimals",
        place(seen[column].line), excerpt(header_[column]), seen[column].marked));
  }
}

std::optional<std::size_t> TextTable::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, name, lowercase);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

std::span<const Row> TextTable::preview() const {
  return pending_.first(std::min(pending_.size(), kPreviewRows));
}

// Files that were joined end to end have a header each.
std::span<const Row> TextTable::next(std::size_t most) {
  const auto is_repeat = [this](const Row& row) { return is_header(row); };
  while (pending_.empty() || is_repeat(pending_.front())) {
    pending_ = pending_.empty() ? reader_.next() : pending_.subspan(1);
    if (is_exhausted()) return {};
  }
  const std::span<const Row> ahead = pending_.first(std::min(most, pending_.size()));
  const std::span<const Row> rows(ahead.begin(), std::ranges::find_if(ahead, is_repeat));
  pending_ = pending_.subspan(rows.size());
  return rows;
}

std::span<const Row> TextTable::next_with_headers() {
  return pending_.empty() ? reader_.next() : std::exchange(pending_, {});
}

bool TextTable::split(const Row& row, Cells& cells) const {
  split_cells(row.text, dialect_.separator, cells);
  if (cells.size() < width_ && cells.size() >= fewest_cells_) cells.resize(width_);
  return cells.size() >= width_ && filled_width(cells) <= width_;
}

bool TextTable::has_number(const Cells& cells) const {
  return std::ranges::any_of(cells, [&](std::string_view cell) {
    const std::optional<double> value = number(cell);
    return value && !std::isnan(*value);
  });
}

std::string TextTable::wrong_width(const Row& row, const Cells& cells) const {
  return fmt::format("{}: expected {} cells in the row, found {}", place(row.line), width_,
                     cells.size());
}

std::string TextTable::no_number(const Row& row, const Cells& cells, std::size_t column) const {
  const std::string heading =
      header_.empty() ? std::to_string(column + 1) : excerpt(header_[column]);
  return fmt::format("{}: column {}: {}", place(row.line), heading,
                     why_no_number(cells[column], dialect_.decimal_mark));
}

std::string TextTable::place(std::size_t line) const { return fmt::format("{}:{}", name(), line); }

}  // namespace swarmfit::formats
