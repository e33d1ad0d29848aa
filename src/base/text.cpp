// Text helpers. Spelling suggestions go by Levenshtein distance.
#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace swarmfit::inline base {
namespace {

constexpr std::size_t kLongestExcerpt = 60;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// A word that was cut short, such as `yaw` for `yaw_deg`, counts as one typo.
std::size_t typos(std::string_view word, std::string_view known) {
  const std::string typed = lowercase(excerpt(word));
  const std::size_t distance = edit_distance(typed, known);
  return typed.size() > 1 && known.starts_with(typed) ? std::min<std::size_t>(distance, 1)
                                                      : distance;
}

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || stop != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min(text.size(), kLongestExcerpt);
  while (length > 0 && length < text.size() && is_continuation(text[length])) --length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return length < text.size() ? shown + "..." : shown;
}

bool resembles(std::string_view word, std::string_view known) {
  return word.size() < kLongestExcerpt &&
         2 * typos(word, known) <= std::max(word.size(), known.size());
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  const auto nearest = std::ranges::min_element(
      known, {}, [&](std::string_view other) { return typos(word, other); });
  if (nearest != known.end() && resembles(word, *nearest)) {
    return fmt::format("did you mean '{}'?", *nearest);
  }
  return fmt::format("expected one of: {}", fmt::join(known, ", "));
}

std::string align(const TextRows& rows, const std::vector<bool>& to_the_left,
                  std::string_view indent) {
  std::vector<std::size_t> widths(to_the_left.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], characters(row[i]));
  }
  std::string out;
  for (const auto& row : rows) {
    out += indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - characters(row[i]), ' ');
      out += to_the_left[i] ? row[i] + padding : padding + row[i];
      out += i + 1 < row.size() && rows[0][i + 1].empty() ? " " : "  ";
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out;
}

}  // namespace swarmfit::inline base
