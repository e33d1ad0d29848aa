#include "swarmfit/io/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <utility>

#include "swarmfit/io/input_file.hpp"
#include "swarmfit/core/text.hpp"

namespace swarmfit {
namespace {

constexpr std::size_t kPreviewRows = 50;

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

// The right separator is the one that uncovers the most numbers.
Dialect find_dialect(std::span<const Row> rows) {
  Dialect best;
  std::size_t best_score = 0;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    const Census census = take_census(rows, separator);
    // Blanks also split what another separator has padded, so they must win clearly.
    const std::size_t score = separator == ' ' ? census.numbers / 2 : census.numbers;
    if (score <= best_score) continue;
    best_score = score;
    const bool commas_are_usual = separator == ';' || 2 * census.with_comma > census.numbers;
    const bool decimal_comma = commas_are_usual && census.with_comma > census.with_point;
    best = {.separator = separator, .decimal_mark = decimal_comma ? ',' : '.'};
  }
  return best;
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

std::size_t size_or_zero(const std::filesystem::path& file) {
  std::error_code error;
  const std::size_t bytes = std::filesystem::file_size(file, error);
  return error ? 0 : bytes;  // a pipe has no size
}

}  // namespace

Table::Table(const std::filesystem::path& file, const IsHeader& is_header)
    : Table({std::make_unique<std::ifstream>(open_input(file)), file.string()}, size_or_zero(file),
            is_header) {}

Table::Table(std::string_view text, std::string name, const IsHeader& is_header)
    : Table({std::make_unique<std::istringstream>(std::string(text)), std::move(name)}, text.size(),
            is_header) {}

Table::Table(RowReader reader, std::size_t bytes, const IsHeader& is_header)
    : reader_(std::move(reader)), pending_(reader_.next()), dialect_(find_dialect(preview())) {
  if (!skip_to_header(is_header)) skip_to_numbers();
  drop_repeated_headers();
  expected_rows_ = pending_.size();
  if (!reader_.at_end() && bytes > reader_.bytes_cut()) {
    expected_rows_ = expected_rows_ * bytes / reader_.bytes_cut();
  }
}

bool Table::skip_to_header(const IsHeader& is_header) {
  Cells cells;
  for (const Row& row : preview()) {
    // NumPy writes the header as a comment.
    split_cells(row.text.substr(row.text.starts_with("# ") ? 2 : 0), dialect_.separator, cells);
    std::vector<std::string> names(filled_width(cells));
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = trim(unquote(cells[i]));
    if (!is_header(names)) continue;
    width_ = names.size();
    header_ = std::move(names);
    header_text_ = row.text;
    header_line_ = row.line;
    pending_ = pending_.subspan(&row - pending_.data() + 1);
    if (!pending_.empty() && split(pending_.front(), cells) &&
        std::ranges::all_of(cells, is_unit)) {
      pending_ = pending_.subspan(1);
    }
    add_missing_heading();
    return true;
  }
  return false;
}

// CelebA and R give a first column of names no heading, not even an empty one.
void Table::add_missing_heading() {
  Cells cells;
  const auto named_rows = std::ranges::count_if(preview(), [&](const Row& row) {
    split(row, cells);
    return filled_width(cells) == width_ + 1 && !number(cells[0]) && number(cells[width_]);
  });
  if (2 * named_rows <= std::ssize(preview())) return;
  header_.emplace(header_.begin());
  ++width_;
}

void Table::skip_to_numbers() {
  Cells cells;
  const auto is_numeric = [&](const Row& row) {
    const Census census = take_census({&row, 1}, dialect_.separator);
    return census.numbers > std::max<std::size_t>(census.words, 1);
  };

  // The most common number of cells is the table's, less the trailing ones that no row fills.
  using RowsAndWidth = std::pair<std::size_t, std::size_t>;
  std::map<std::size_t, RowsAndWidth> by_cell_count;
  RowsAndWidth commonest;
  for (const Row& row : preview()) {
    if (!is_numeric(row)) continue;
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
    if (2 * cells.size() > width_ && is_numeric(row)) return;
    if (take_census({&row, 1}, dialect_.separator).words + 1 >= width_) header_line_ = row.line;
  }
}

// Files that were joined end to end have a header each.
void Table::drop_repeated_headers() {
  const auto dropped = std::ranges::remove(pending_, std::string_view(header_text_), &Row::text);
  pending_ = pending_.first(pending_.size() - dropped.size());
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, name, lowercase);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

std::span<const Row> Table::preview() const {
  return pending_.first(std::min(pending_.size(), kPreviewRows));
}

std::span<const Row> Table::next(std::size_t most) {
  while (pending_.empty()) {
    pending_ = reader_.next();
    if (pending_.empty()) return {};
    drop_repeated_headers();
  }
  const std::span<const Row> rows = pending_.first(std::min(most, pending_.size()));
  pending_ = pending_.subspan(rows.size());
  return rows;
}

bool Table::split(const Row& row, Cells& cells) const {
  split_cells(row.text, dialect_.separator, cells);
  return cells.size() >= width_ && filled_width(cells) <= width_;
}

std::string Table::wrong_width(const Row& row, const Cells& cells) const {
  return fmt::format("{}: expected {} cells in the row, found {}", place(row.line), width_,
                     cells.size());
}

std::string Table::no_number(const Row& row, const Cells& cells, std::size_t column) const {
  const std::string heading =
      header_.empty() ? std::to_string(column + 1) : excerpt(header_[column]);
  return fmt::format("{}: column {}: {}", place(row.line), heading,
                     why_no_number(cells[column], dialect_.decimal_mark));
}

std::string Table::place(std::size_t line) const { return fmt::format("{}:{}", name(), line); }

}  // namespace swarmfit
