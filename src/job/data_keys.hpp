// A formula's named data: numbers and lists in the job, files, and arrays in memory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/npy_type.hpp"
#include "formula/problem.hpp"
#include "job/fields.hpp"
#include "job/identity.hpp"

namespace swarmfit::job {

// The members work as those of `JobKind` with the same names do.
struct NamedData {
  struct Entry {
    formula::Data data;          // has no numbers yet if there is a file
    std::filesystem::path file;  // or the key that an array was given under
    std::optional<formats::MemoryArray> array;
  };

  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  [[nodiscard]] std::vector<JobIdentity::Input> memory_inputs() const;
  bool attach(const std::string& name, const formats::MemoryArray& array);
  // Reads the files and the arrays. Throws InputError.
  [[nodiscard]] std::vector<formula::Data> load() const;

  std::vector<Entry> entries;
};

Format<NamedData> named_data();
// For a key that holds one such vector or matrix, or none.
Format<NamedData> one_array();

}  // namespace swarmfit::job
