// Small helpers for reading text, and for quoting it in messages.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::inline base {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether it is a byte of a UTF-8 character other than the first.
constexpr bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text);

// Empty unless all of `text` is one finite number. The decimal mark is a point.
std::optional<double> parse_number(std::string_view text);

// Empty unless all of `text` is one whole number that fits the type.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

// A user's text, made safe and short enough for a terminal.
std::string excerpt(std::string_view text);

// "1 row", or "2 rows".
std::string counted(std::integral auto number, const std::string& noun) {
  return std::to_string(number) + ' ' + noun + (number == 1 ? "" : "s");
}

// Whether `word` could be a typo for `known`.
bool resembles(std::string_view word, std::string_view known);

// "did you mean ...?" if one of `known` is close to `word`, otherwise a list of them all.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

using TextRows = std::vector<std::vector<std::string>>;

// Pads the cells into columns for a terminal. A column whose first cell is empty stays close to the
// one before it, as an error does to its value.
std::string align(const TextRows& rows, const std::vector<bool>& to_the_left,
                  std::string_view indent = "");

}  // namespace swarmfit::inline base
