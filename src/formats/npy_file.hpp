// Reads NumPy's .npy files, and arrays in memory that stand in for them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input_file.hpp"
#include "formats/npy_type.hpp"
#include "problem/elements.hpp"

namespace swarmfit::formats {

// Evenly spaced values in the file: all of a plain array, or one field of a structured array.
struct NpyField {
  std::string name;
  NpyType type;
  std::size_t offset = 0;  // in bytes, as is `step`
  std::size_t step = 0;
};

// Goes by the first bytes, and also by the extension, so that a damaged file gets the right
// message.
bool is_numpy_file(const std::filesystem::path& file);

class NpyFile {
 public:
  // Throws InputError unless the file holds all that its header promises.
  explicit NpyFile(const std::filesystem::path& file);
  NpyFile(std::string name, const MemoryArray& array);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] bool fortran_order() const { return fortran_order_; }
  [[nodiscard]] bool is_structured() const { return is_structured_; }
  // A plain array has one, without a name.
  [[nodiscard]] const std::vector<NpyField>& fields() const { return fields_; }

  // `first` and `count` are in the file's own order. Numbers go into every `stride`th double.
  // Threads may call these two side by side.
  void read_numbers(const NpyField& field, std::size_t first, std::size_t count, double* into,
                    std::size_t stride = 1) const;
  [[nodiscard]] std::string read_elements(const NpyField& field, std::size_t first,
                                          std::size_t count) const;

  // Whether a GPU can take the field's numbers as they lie, and some of them in that form.
  [[nodiscard]] bool is_plain(const NpyField& field) const {
    return field.type.is_number() && !field.type.is_time() && !field.type.is_swapped() &&
           !fortran_order_ && field.step == field.type.size();
  }
  [[nodiscard]] Elements elements(const NpyField& field, std::size_t first,
                                  std::size_t count) const;

  // Makes a field of so many dates count its seconds from the earliest.
  void count_from_earliest(NpyField& field, std::size_t count) const;

  void require_numbers(const NpyField& field) const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  [[nodiscard]] std::string read_exactly(std::size_t place, std::size_t count) const;
  std::string read_header();
  void parse_header(std::string_view header);
  void add_field(std::string_view name, std::string_view code);
  void require_whole();

  std::string name_;
  std::optional<RandomAccessFile> file_;
  std::optional<MemoryArray> memory_;  // in place of the file
  std::size_t data_start_ = 0;
  std::vector<std::size_t> shape_;
  std::vector<NpyField> fields_;
  std::size_t item_size_ = 0;
  bool fortran_order_ = false;
  bool is_structured_ = false;
};

}  // namespace swarmfit::formats
