// The rows of a table as CSV or JSON. Any thread or rank may print them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "problem/results.hpp"

namespace swarmfit::formats {

// Appends the rows from `first` up to `end`. In JSON, each starts with a comma and a new line.
void append_rows(const Table& table, std::size_t first, std::size_t end, RowFormat format,
                 std::string& out);

// All of them, on one thread. Empty for the format `none`.
std::string print_rows(const Table& table, RowFormat format);

// The cell is safe to open in a spreadsheet.
void append_csv_text(std::string_view text, std::string& out);
// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const std::string& text);

// The shortest text that reads back as `value`. An integer column never gets an exponent.
void append_number(double value, ColumnKind kind, std::string& out);

}  // namespace swarmfit::formats
