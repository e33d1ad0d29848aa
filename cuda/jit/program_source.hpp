// The pieces of CUDA source that any kernel for a program is made of. The program's table and lists
// stay out of the source, so other data of the same shapes find their kernel in the cache.
#pragma once

#include <string>
#include <string_view>

#include "formula/program.hpp"
#include "problem/plan.hpp"

namespace swarmfit::gpu {

struct ModuleData;

// The text calls the number type `Real`, the pass `i` and node 7 `v7`. It reads the point from `x`,
// the row from `row` and the program's scratch memory from `arrays`.
class ProgramSource {
 public:
  // Programs in one module need different names.
  ProgramSource(const formula::Program& program, Precision precision,
                std::string_view name = "formula");

  // Declares the table and the lists. It belongs outside any namespace.
  [[nodiscard]] std::string declarations() const;
  // Fills them, in a module that was compiled with those declarations.
  [[nodiscard]] ModuleData data() const;

  // The value of a node that is no reduction, and reads no column of a fit.
  [[nodiscard]] std::string expression(formula::NodeId id) const;
  // The element that pass i of an output adds to.
  [[nodiscard]] std::string element(const formula::Output& output) const;
  // The element of `arrays` that pass i of an array folds into.
  [[nodiscard]] std::string target(formula::NodeId array) const;

  // A reduction's start value, and its total after one more term.
  [[nodiscard]] std::string start(formula::NodeId reduction) const;
  [[nodiscard]] std::string fold(formula::NodeId reduction, std::string_view total,
                                 std::string_view term) const;

 private:
  [[nodiscard]] std::string place(int offset, int step, int indices,
                                  std::string_view pass = "i") const;

  const formula::Program& program_;
  bool is_float32_;
  std::string table_;
  std::string indices_;
};

}  // namespace swarmfit::gpu
