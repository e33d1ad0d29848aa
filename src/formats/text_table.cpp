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
#include "formats/input_file.hpp"

namespace swarmfit::formats {
namespace {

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

RowReader rows_of(const std::filesystem::path& file) {
  return {std::make_unique<std::ifstream>(open_input(file)), file.string()};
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
  for (const char separator : {',', ';', '\t', '|', ' '}) {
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

TextTable::TextTable(RowReader reader)
    : reader_(std::move(reader)), pending_(reader_.next()), dialect_(find_dialect(preview())) {}

TextTable::TextTable(const std::filesystem::path& file, const IsHeader& is_header)
    : TextTable(rows_of(file)) {
  if (!skip_to_header(is_header)) skip_to_numbers();
  begin_rows(size_or_zero(file));
}

TextTable::TextTable(std::string_view text, std::string name, const IsHeader& is_header)
    : TextTable({std::make_unique<std::istringstream>(std::string(text)), std::move(name)}) {
  if (!skip_to_header(is_header)) skip_to_numbers();
  begin_rows(text.size());
}

TextTable::TextTable(const std::filesystem::path& file, std::vector<std::string> names)
    : TextTable(rows_of(file)) {
  header_ = std::move(names);
  width_ = header_.size();
  for (Cells cells; !pending_.empty(); pending_ = pending_.subspan(1)) {
    split(pending_.front(), cells);
    if (has_number(cells) && filled_width(cells) >= std::min<std::size_t>(width_, 2)) break;
    header_text_ = pending_.front().text;
  }
  begin_rows(size_or_zero(file));
}

// Once the header is known. `bytes` is the size of the whole text.
void TextTable::begin_rows(std::size_t bytes) {
  drop_repeated_headers();
  expected_rows_ = pending_.size();
  if (!reader_.at_end() && bytes > reader_.bytes_cut()) {
    expected_rows_ = expected_rows_ * bytes / reader_.bytes_cut();
  }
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
    // NumPy writes the header as a comment.
    split_cells(row.text.substr(row.text.starts_with("# ") ? 2 : 0), dialect_.separator, cells);
    std::vector<std::string> names(filled_width(cells));
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = trim(unquote(cells[i]));
    // Between equal scores, the row that is as wide as the table wins.
    const std::size_t score = 2 * is_header(names) + (names.size() == usual_width ? 1 : 0);
    if (score < 2 || score <= best_score) continue;
    best = &row;
    best_score = score;
    header_ = std::move(names);
  }
  if (best == nullptr) return false;
  width_ = header_.size();
  header_text_ = best->text;
  header_line_ = best->line;
  pending_ = pending_.subspan(best - pending_.data() + 1);
  if (!pending_.empty() && split(pending_.front(), cells) && std::ranges::all_of(cells, is_unit)) {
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
    return filled_width(cells) == width_ + 1 && !number(cells[0]) && number(cells[width_]);
  });
  if (2 * named_rows <= std::ssize(preview())) return;
  header_.emplace(header_.begin());
  ++width_;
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
  width_ = commonest.second;
  if (width_ == 0) return;

  for (; !pending_.empty(); pending_ = pending_.subspan(1)) {
    const Row& row = pending_.front();
    split(row, cells);
    if (counts_the_columns(cells) && pending_.size() > 1) continue;
    if (2 * cells.size() > width_ && is_numeric(row, dialect_.separator)) return;
    if (take_census({&row, 1}, dialect_.separator).words + 1 >= width_) header_line_ = row.line;
  }
}

// Files that were joined end to end have a header each.
void TextTable::drop_repeated_headers() {
  const auto dropped = std::ranges::remove(pending_, std::string_view(header_text_), &Row::text);
  pending_ = pending_.first(pending_.size() - dropped.size());
}

std::optional<std::size_t> TextTable::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, name, lowercase);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

std::span<const Row> TextTable::preview() const {
  return pending_.first(std::min(pending_.size(), kPreviewRows));
}

std::span<const Row> TextTable::next(std::size_t most) {
  while (pending_.empty()) {
    pending_ = reader_.next();
    if (pending_.empty()) return {};
    drop_repeated_headers();
  }
  const std::span<const Row> rows = pending_.first(std::min(most, pending_.size()));
  pending_ = pending_.subspan(rows.size());
  return rows;
}

bool TextTable::split(const Row& row, Cells& cells) const {
  split_cells(row.text, dialect_.separator, cells);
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
