// Opens a fit's data, which is a table or NumPy arrays.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/fit/curves.hpp"
#include "apps/fit/options.hpp"
#include "formats/broken_rows.hpp"
#include "formats/npy_type.hpp"

namespace swarmfit::fit::readers {

struct NamedArray {
  std::string name;
  std::filesystem::path file;
  // In place of the file, which is then its name.
  std::optional<formats::MemoryArray> array = std::nullopt;
};

// What a table has in each row, or in each column: see docs/reference/files.md.
enum class TableLayout : std::uint8_t { points, columns, rows };

// Where a fit's curves come from. With neither a file nor arrays, they are the built-in example.
struct CurveData {
  std::optional<std::filesystem::path> file;  // a table, or .npy
  std::vector<NamedArray> arrays;
  std::vector<std::string> columns;  // names for the file's columns, in place of its own
  std::vector<std::string> by;       // a curve for each value of these columns
  TableLayout layout = TableLayout::points;
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::vector<std::string> missing = {};  // more words for an empty cell
  // NOLINTNEXTLINE(readability-redundant-member-init): so that an initializer may leave it out
  std::optional<std::string> encoding = {};
  std::optional<int> axis = std::nullopt;  // of the arrays, along which each curve lies
  std::optional<std::filesystem::path> mask = std::nullopt;
  std::optional<formats::MemoryArray> mask_array = std::nullopt;  // in place of that file
};

// By its exact name, or else as the only one that differs from it just in letter case.
std::optional<std::size_t> find_column(const std::vector<std::string>& columns,
                                       std::string_view name);

// A table's header is the row that has the most names from `hints`. `warn` is called for the first
// few rows that cannot be read. Throws InputError, and `read` throws MachineError if memory is too
// small.
std::unique_ptr<CurveSource> open_curves(const CurveData& data, const ColumnHints& hints,
                                         const formats::Warn& warn);

}  // namespace swarmfit::fit::readers
