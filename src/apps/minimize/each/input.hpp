// Where a table of problems comes from: one file, or a source for each column.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/npy_type.hpp"

namespace swarmfit::each {

struct ColumnInput {
  std::string name;
  std::string origin;
  std::vector<std::string> cells;  // if it is a list in the job
  std::filesystem::path file;      // or else a .npy file, or the key that an array was given under
  std::optional<formats::MemoryArray> array;
};

// The functions work as those of `JobKind` with the same names do.
struct TableInput {
  [[nodiscard]] bool is_given() const { return !file.empty() || !columns.empty(); }

  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    if (!file.empty()) return {file};
    std::vector<std::filesystem::path> paths;
    for (const ColumnInput& column : columns) {
      if (!column.file.empty() && !column.array) paths.push_back(column.file);
    }
    return paths;
  }

  bool attach(const std::string& name, const formats::MemoryArray& array) {
    const auto column = std::ranges::find(columns, std::filesystem::path(name), &ColumnInput::file);
    if (column != columns.end()) column->array = array;
    return column != columns.end();
  }

  std::string origin;
  std::filesystem::path file;
  std::vector<ColumnInput> columns;
};

}  // namespace swarmfit::each
