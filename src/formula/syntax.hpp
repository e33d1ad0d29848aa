// A formula's syntax tree, before its names are resolved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::formula {

inline constexpr int kMostDepth = 200;  // keeps the recursive parser well within a thread's stack
inline constexpr int kOmitted = -1;

struct SyntaxNode {
  enum class Kind : std::uint8_t {
    number,
    name,
    call,       // of a function, or of an operator by its symbol
    list,       // [a, b, c]
    element,    // vector, index
    slice,      // vector, first, end, step; the last three may be omitted
    definition  // name = value
  };

  Kind kind;
  std::string_view text;
  std::size_t place;
  std::vector<int> parts;
  double value = 0;
};

// Children come before their parents, and the last node is the result. The nodes point into the
// formula's text. Throws InputError.
std::vector<SyntaxNode> parse(const Formula& formula);

}  // namespace swarmfit::formula
