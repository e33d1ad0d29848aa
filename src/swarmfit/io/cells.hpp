// From a row's text to its cells and their values. Only `unquote` allocates for each cell.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit {

struct Dialect {
  char separator = ',';  // a space stands for any run of spaces and tabs
  char decimal_mark = '.';
};

// Trimmed views into a row, still in their quotes.
using Cells = std::vector<std::string_view>;

// Of the quoted text that `text` starts with, both quotes included. 0 if it is never closed.
std::size_t quoted_length(std::string_view text);

void split_cells(std::string_view row, char separator, Cells& cells);

// How many cells are left without the empty ones at the end.
std::size_t filled_width(const Cells& cells);

std::string unquote(std::string_view cell);

// NaN for an empty cell and for words such as NA. Nothing if the cell is not a finite number, or
// if it could be two: 1,234 where the decimal mark is a point, and 1.234 where it is a comma.
std::optional<double> cell_number(std::string_view cell, char decimal_mark);

// Why `cell_number` gave nothing.
std::string why_no_number(std::string_view cell, char decimal_mark);

}  // namespace swarmfit
