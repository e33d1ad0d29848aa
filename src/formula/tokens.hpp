// Splits a formula into tokens, and points at the place of an error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formula/problem.hpp"

namespace swarmfit::formula {

inline constexpr std::size_t kMostCharacters = 200'000;

struct Token {
  enum class Kind : std::uint8_t { number, name, symbol, end };

  Kind kind;
  std::string_view text;  // a name without its back quotes, a symbol in its usual spelling
  std::size_t place;
  bool starts_line = false;
  double value = 0;

  [[nodiscard]] bool is(std::string_view symbol) const {
    return kind == Kind::symbol && text == symbol;
  }
  // Words such as `for` are names, and only their place gives them another meaning.
  [[nodiscard]] bool is_word(std::string_view word) const {
    return kind == Kind::name && text == word;
  }
};

// The last token is `end`. The tokens point into the formula's text. Throws InputError.
std::vector<Token> split_tokens(const Formula& formula);

inline constexpr std::string_view kNameRule =
    "a name is letters, digits and '_', starts with no digit, and is not and, or or not";

// Whether a formula can use it without back quotes.
bool is_plain_name(std::string_view name);

// Throws InputError with the formula's origin, the cause, and a caret under the place.
[[noreturn]] void refuse(const Formula& formula, std::size_t place, std::string_view cause);

}  // namespace swarmfit::formula
