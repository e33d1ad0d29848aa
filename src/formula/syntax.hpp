// A formula's syntax tree, before its names are resolved.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::formula {

inline constexpr int kMostDepth = 200;  // keeps the recursive parser well within a thread's stack
inline constexpr int kOmitted = -1;

struct SyntaxNode;
// Children come before their parents, and the last node is the result.
using Block = std::vector<SyntaxNode>;

struct SyntaxNode {
  enum class Kind : std::uint8_t {
    number,  // imaginary if its text ends in j
    name,
    call,        // of a function, or of an operator by its symbol
    list,        // [a, b, c]
    subscripts,  // a vector or a matrix, and an index or a slice for each axis
    slice,       // first, end, step; each may be omitted
    definition,  // name = value
    equation,    // name' = rate
    initial,     // name(value) = initial value
    function,    // name(names) = body
    loop,        // a body and its clauses, in a call of `text`, in "[", or bare with the text "for"
    clause       // `for names in part`, or `if part`; it ends a block of its own
  };

  [[nodiscard]] const Block& body() const { return blocks.front(); }
  [[nodiscard]] std::span<const Block> clauses() const { return std::span(blocks).subspan(1); }
  [[nodiscard]] bool is_family() const { return kind == Kind::loop && text == "for"; }

  Kind kind;
  std::string_view text;
  std::size_t place;
  std::vector<int> parts;
  double value = 0;
  bool has_axis = false;  // a call's last part was written as axis=...
  std::vector<std::string_view> names;
  std::vector<Block> blocks;  // these are translated later, when their names have values
};

// The nodes point into the formula's text. Throws InputError.
Block parse(const Formula& formula);

// The names of values that it uses and does not define, in order.
std::vector<std::string_view> free_names(const Block& nodes);

}  // namespace swarmfit::formula
