// Reads a number, a vector or a matrix from a .npy file, from memory, or from a grid of text.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "formats/npy_file.hpp"

namespace swarmfit::formats {

struct NumberGrid {
  std::vector<int> shape;       // nothing, a size, or rows and columns
  std::vector<double> numbers;  // row by row, and all finite
};

// Both throw InputError, also for more than `most` numbers. An array keeps its shape. In text, one
// row or one column is a vector, and one cell is a number.
NumberGrid read_grid(const std::filesystem::path& file, std::size_t most);
NumberGrid read_grid(NpyFile array, std::size_t most);

}  // namespace swarmfit::formats
