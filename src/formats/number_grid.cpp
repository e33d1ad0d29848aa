// A grid may have titles, a header and a column of labels. Anything else that is no number is an
// error, since a cell that is skipped would shift all the others.
#include "formats/number_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "formats/input_file.hpp"
#include "formats/text_table.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

class TextGrid {
 public:
  TextGrid(const std::filesystem::path& file, std::size_t most)
      : reader_(std::make_unique<std::ifstream>(open_input(file)), file.string()), most_(most) {}

  NumberGrid read() && {
    std::span<const Row> rows = reader_.next();
    dialect_ = find_dialect(rows.first(std::min(rows.size(), kPreviewRows)));
    for (; !rows.empty(); rows = reader_.next()) {
      for (const Row& row : rows) add(row);
    }
    if (grid_.numbers.empty()) throw InputError(reader_.name() + ": it has no numbers");
    for (const std::size_t size : {grid_.numbers.size() / width_, width_}) {
      if (size > 1) grid_.shape.push_back(static_cast<int>(size));
    }
    return std::move(grid_);
  }

 private:
  enum class Labels : std::uint8_t { none, words, any };

  // A cell that starts like a number is a mistyped one, and #DIV/0! is a spreadsheet's error.
  [[nodiscard]] bool is_word(std::string_view cell) const {
    const std::string text = unquote(cell);
    if (text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'))) return false;
    return !cell_number(cell, dialect_.decimal_mark) && text.find_first_of("0123456789+-.") != 0 &&
           lowercase(text) != "inf";
  }

  // pandas and R leave the corner above their row labels empty.
  [[nodiscard]] bool is_header_above_labels() const {
    if (!unquote(cells_[0]).empty()) return false;
    for (std::size_t i = 1; i < cells_.size(); ++i) {
      if (!is_word(cells_[i]) && cells_[i] != std::to_string(i - 1)) return false;
    }
    return true;
  }

  // Looks at a row above the first numbers.
  bool skips_as_heading() {
    if (is_header_above_labels()) {
      labels_ = Labels::any;
      return true;
    }
    const auto is_text = [&](std::string_view cell) { return is_word(cell); };
    const std::span<const std::string_view> rest = std::span(cells_).subspan(1);
    if (!is_word(cells_[0])) return false;
    if (std::ranges::all_of(rest, is_text)) return true;
    if (labels_ == Labels::none) labels_ = Labels::words;
    return false;
  }

  void add(const Row& row) {
    const std::string_view text = trim(row.text);
    if (text == "#" || text.starts_with("# ")) return;
    split_cells(row.text, dialect_.separator, cells_);
    cells_.resize(filled_width(cells_));
    if (cells_.empty()) return;
    if (grid_.numbers.empty() && skips_as_heading()) {
      const bool has_digits = text.find_first_of("0123456789.") != std::string_view::npos;
      doubtful_line_ = has_heading_ && has_digits ? row.line : 0;
      has_heading_ = true;
      return;
    }
    if (cells_.size() == 1 && doubtful_line_ > 0) {
      refuse({{}, doubtful_line_}, "this is no number, and a column has only one heading");
    }
    if (labels_ == Labels::words && !is_word(cells_[0])) {
      refuse(row,
             fmt::format("column 1: this is no label, but line {} starts with one", first_line_));
    }
    const std::size_t first = labels_ == Labels::none ? 0 : 1;
    for (std::size_t i = first; i < cells_.size(); ++i) grid_.numbers.push_back(number(row, i));
    const std::size_t width = cells_.size() - first;
    if (first_line_ == 0) {
      first_line_ = row.line;
      width_ = width;
    }
    if (cells_.size() == 1 && width_ <= 1) check_spacing(row);
    if (width == 0) refuse(row, "this row has a label and no numbers");
    if (width != width_) {
      refuse(row,
             fmt::format("the rows differ in length: this one has {} numbers, and line {} has {}",
                         width, first_line_, width_));
    }
    if (grid_.numbers.size() > most_) refuse(row, fmt::format("the limit is {} numbers", most_));
  }

  // In a file of one column, an empty cell is an empty line. Some files have one after every row.
  void check_spacing(const Row& row) {
    const std::size_t gap = row.line - std::exchange(last_line_, row.line);
    if (grid_.numbers.size() == 2) spacing_ = gap;
    if (grid_.numbers.size() > 2 && gap != spacing_) {
      refuse(row, "a line above has no number; fill it in, or remove it");
    }
  }

  [[nodiscard]] double number(const Row& row, std::size_t column) const {
    const std::optional<double> value = cell_number(cells_[column], dialect_.decimal_mark);
    if (value && !std::isnan(*value)) return *value;
    refuse(row, fmt::format("column {}: {}", column + 1,
                            value ? "a number is missing"
                                  : why_no_number(cells_[column], dialect_.decimal_mark)));
  }

  [[noreturn]] void refuse(const Row& row, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", reader_.name(), row.line, cause));
  }

  RowReader reader_;
  std::size_t most_;
  Dialect dialect_;
  Cells cells_;
  Labels labels_ = Labels::none;
  bool has_heading_ = false;
  std::size_t doubtful_line_ = 0;  // the last heading, if it could be a column's first number
  std::size_t first_line_ = 0;
  std::size_t last_line_ = 0;
  std::size_t spacing_ = 0;
  std::size_t width_ = 0;
  NumberGrid grid_;
};

}  // namespace

NumberGrid read_grid(const std::filesystem::path& file, std::size_t most) {
  return is_numpy_file(file) ? read_grid(NpyFile(file), most) : TextGrid(file, most).read();
}

NumberGrid read_grid(NpyFile array, std::size_t most) {
  const std::vector<std::size_t>& shape = array.shape();
  if (array.is_structured()) array.refuse("expected a plain array, and this one has fields");
  if (shape.size() > 2) {
    array.refuse(fmt::format("expected a number, a vector or a matrix, and the shape is ({})",
                             fmt::join(shape, ", ")));
  }
  const std::size_t rows = shape.size() == 2 ? shape[0] : 1;
  const std::size_t columns = shape.empty() ? 1 : shape.back();
  if (rows == 0 || columns == 0) array.refuse("it has no numbers");
  if (rows > most / columns) array.refuse(fmt::format("the limit is {} numbers", most));

  NumberGrid grid{{shape.begin(), shape.end()}, std::vector<double>(rows * columns)};
  const NpyField& field = array.fields()[0];
  if (array.fortran_order() && rows > 1) {
    for (std::size_t column = 0; column < columns; ++column) {
      array.read_numbers(field, column * rows, rows, &grid.numbers[column], columns);
    }
  } else {
    array.read_numbers(field, 0, grid.numbers.size(), grid.numbers.data());
  }
  for (std::size_t i = 0; i < grid.numbers.size(); ++i) {
    if (std::isfinite(grid.numbers[i])) continue;
    const std::string row = shape.size() == 2 ? fmt::format("{}, ", i / columns) : "";
    array.refuse(fmt::format("element [{}{}] is {}, and all must be finite", row, i % columns,
                             grid.numbers[i]));
  }
  return grid;
}

}  // namespace swarmfit::formats
