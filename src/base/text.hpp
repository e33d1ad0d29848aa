#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace swarmfit::inline base {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text);

// All of `text` as a finite number with a decimal point.
std::optional<double> parse_number(std::string_view text);

// A user's text, made safe and short enough for a terminal.
std::string excerpt(std::string_view text);

// Whether `word` could be a slip of the fingers for `known`.
bool resembles(std::string_view word, std::string_view known);

// "did you mean ...?" if one of `known` is close to `word`, otherwise a list of them all.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

}  // namespace swarmfit::inline base
