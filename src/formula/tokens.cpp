// The lexer. It also accepts the mathematical symbols of text that was pasted from a paper.
#include "formula/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formula {
namespace {

struct Spelling {
  std::string_view written;
  std::string_view symbol;  // empty for a space
};

// Longer spellings come first, so that they match before their prefixes.
constexpr auto kSpellings = std::to_array<Spelling>(
    {{"**", "^"},  {"<=", "<="}, {">=", ">="},   {"==", "=="}, {"!=", "!="}, {"&&", "and"},
     {"||", "or"}, {"−", "-"},   {"–", "-"},     {"×", "*"},   {"·", "*"},   {"≤", "<="},
     {"≥", ">="},  {"²", "²"},   {"\u00A0", ""}, {" ", ""},    {"\t", ""},   {"\r", ""},
     {"\n", ""},   {"+", "+"},   {"-", "-"},     {"*", "*"},   {"/", "/"},   {"^", "^"},
     {"<", "<"},   {">", ">"},   {"=", "="},     {"(", "("},   {")", ")"},   {"[", "["},
     {"]", "]"},   {",", ","},   {":", ":"},     {";", ";"},   {"@", "@"},   {".T", ".T"}});

const Spelling* spelling_at(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kSpellings, [&](const Spelling& spelling) { return text.starts_with(spelling.written); });
  return found == kSpellings.end() ? nullptr : found;
}

std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  for (; length < text.size(); ++length) {
    const auto byte = static_cast<unsigned char>(text[length]);
    const bool letter = ((byte | 0x20U) >= 'a' && (byte | 0x20U) <= 'z') || byte == '_' ||
                        (byte >= 0x80 && spelling_at(text.substr(length)) == nullptr);
    if (!letter && (length == 0 || !is_digit(text[length]))) break;
  }
  return length;
}

bool is_keyword(std::string_view name) { return name == "and" || name == "or" || name == "not"; }

// Only before the = of an equation. Anywhere else it is likelier to be a quote.
bool is_prime(std::string_view text) {
  const std::size_t next = text.find_first_not_of(" \t", 1);
  return text[0] == '\'' && next != std::string_view::npos && text[next] == '=';
}

std::string_view advice_on(char stray) {
  if (stray == '%') return "write a remainder as mod(a, b)";
  if (stray == '?') return "write a condition as if(condition, yes, no)";
  if (stray == '"') return "a column's name takes back quotes, as in `time (s)`";
  if (stray == '\'') {
    return "a column's name takes back quotes, as in `time (s)`; and only one prime comes before "
           "the = of an equation";
  }
  if (stray == '.') return "a name has no dots, unless it is in back quotes";
  return "this character has no meaning in a formula";
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name_length(name) == name.size() && !is_keyword(name);
}

std::vector<Token> split_tokens(const Formula& formula) {
  const std::string_view text = formula.text;
  if (text.size() > kMostCharacters) {
    throw InputError(fmt::format("{}: it is {} characters long, and the limit is {}",
                                 formula.origin, text.size(), kMostCharacters));
  }
  std::vector<Token> tokens;
  bool starts_line = false;
  for (std::size_t place = 0, length = 0; place < text.size(); place += length) {
    const std::string_view rest = text.substr(place);
    Token token{Token::Kind::symbol, {}, place, starts_line};
    if (rest[0] == '#') {
      length = std::min(rest.find('\n'), rest.size());
      continue;
    }
    if (const Spelling* spelling = spelling_at(rest)) {
      length = spelling->written.size();
      token.text = spelling->symbol;
      starts_line = starts_line || rest[0] == '\n';
      if (token.text.empty()) continue;
    } else if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
      const auto [stop, error] = std::from_chars(rest.begin(), rest.end(), token.value);
      if (error != std::errc{}) refuse(formula, place, "this number is out of range");
      length = stop - rest.begin();
      if (rest.substr(length).starts_with('j') && name_length(rest.substr(length)) == 1) ++length;
      token.kind = Token::Kind::number;
      token.text = rest.substr(0, length);
    } else if (is_prime(rest) && !tokens.empty() && tokens.back().kind == Token::Kind::name) {
      length = 1;
      token.text = "'";
    } else if (rest[0] == '`') {
      length = rest.find('`', 1) + 1;
      if (length == 0) refuse(formula, place, "this back quote is never closed");
      token.kind = Token::Kind::name;
      token.text = rest.substr(1, length - 2);
    } else {
      length = name_length(rest);
      if (length == 0) refuse(formula, place, advice_on(rest[0]));
      token.text = rest.substr(0, length);
      if (!is_keyword(token.text)) token.kind = Token::Kind::name;
    }
    tokens.push_back(token);
    starts_line = false;
  }
  tokens.push_back({Token::Kind::end, {}, text.find_last_not_of(" \t\r\n") + 1});
  return tokens;
}

void refuse(const Formula& formula, std::size_t place, std::string_view cause) {
  constexpr std::size_t kAround = 45;  // bytes on each side, so that the line fits a terminal
  const std::string_view text = formula.text;
  std::size_t first = place;
  while (first > 0 && text[first - 1] != '\n' && place - first < kAround) --first;
  while (first < place && is_continuation(text[first])) ++first;
  std::size_t last = std::min({text.find('\n', place), place + kAround, text.size()});
  while (last > place && last < text.size() && is_continuation(text[last])) --last;

  std::string line(text.substr(first, last - first));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  const std::string_view before = text.substr(first, place - first);
  const std::string indent(before.size() - std::ranges::count_if(before, is_continuation), ' ');
  throw InputError(fmt::format("{}: {}\n  {}\n  {}^", formula.origin, cause, line, indent));
}

}  // namespace swarmfit::formula
