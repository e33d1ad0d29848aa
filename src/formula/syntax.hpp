// A formula as it was written, before its names mean anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::formula {

inline constexpr int kMostDepth = 200;
inline constexpr int kOmitted = -1;

struct Phrase {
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

// Parts come before the phrases that use them, and the last phrase is the result. They point into
// the formula's text. Throws InputError.
std::vector<Phrase> parse(const Formula& formula);

}  // namespace swarmfit::formula
