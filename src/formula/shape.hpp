// The shape of a value: a number, a vector or a matrix, with one copy for each pass of a loop.
//
// A nest of loops is flattened into one list of passes. The elements of a value are laid out pass
// by pass, and row by row within a pass.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace swarmfit::formula {

// Each pass costs an entry in some lists of indices. This is enough for the pairs of 3,000 atoms.
inline constexpr std::int64_t kMostPasses = 5'000'000;

// An error in a formula. The caller adds the place in the text, and the loop variables of `pass`.
struct FormulaError : std::runtime_error {
  static constexpr int kEveryPass = -1;

  explicit FormulaError(const std::string& cause, int pass = kEveryPass)
      : std::runtime_error(cause), pass(pass) {}

  int pass;
};

struct Passes;
// Null stands for the one pass outside all loops.
using Loop = std::shared_ptr<const Passes>;

struct Passes {
  Loop outer;
  std::vector<int> parents;  // for each pass, that of the outer loop; they never decrease
};

int count_passes(const Loop& loop);
// For each pass of `inner`, the pass of `outer` that it is part of.
std::vector<int> enclosing_passes(const Loop& inner, const Loop& outer);
// Returns the count. Throws FormulaError above `kMostPasses`.
int within_limit(std::int64_t count);

struct Shape {
  static Shape number(Loop loop = {}) { return {.loop = std::move(loop)}; }
  static Shape vector(int size, Loop loop = {}) { return {std::move(loop), 1, 1, size}; }
  static Shape matrix(int rows, int columns, Loop loop = {}) {
    return {std::move(loop), 2, rows, columns};
  }
  // A vector with a size for each pass. It is *ragged* if they differ, as x[:i] is.
  static Shape vectors(std::span<const std::int64_t> sizes, Loop loop);

  [[nodiscard]] bool is_ragged() const { return starts != nullptr; }
  [[nodiscard]] bool is_one_number() const { return rank == 0 && !loop; }
  [[nodiscard]] int passes() const { return count_passes(loop); }
  [[nodiscard]] int start(int pass) const { return starts ? (*starts)[pass] : pass * size(); }
  [[nodiscard]] int size(int pass = 0) const {
    return starts ? (*starts)[pass + 1] - (*starts)[pass] : rows * columns;
  }
  [[nodiscard]] int total() const { return start(passes()); }
  [[nodiscard]] int pass_of(int position) const;
  // The same shape in each pass of a loop inside its own. Throws FormulaError past the limit.
  [[nodiscard]] Shape inside(const Loop& inner) const;
  // As in "3" or "2 by 3".
  [[nodiscard]] std::string text(int pass = 0) const;

  Loop loop;
  int rank = 0;
  int rows = 1;  // a vector is one row
  int columns = 1;
  std::shared_ptr<const std::vector<int>> starts = nullptr;
};

}  // namespace swarmfit::formula
