#include "apps/minimize/black_box/program_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "formats/cells.hpp"
#include "formats/json_tree.hpp"
#include "formats/row_text.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::black_box {
namespace {

std::string text_of(const Call::Parameter& parameter, double value) {
  if (!parameter.names.empty()) return parameter.names[static_cast<std::size_t>(value)];
  std::string text;
  formats::append_number(value, parameter.is_whole ? ColumnKind::integer : ColumnKind::number,
                         text);
  return text;
}

// Removes it from the end. A carriage return ends a line too, as in a progress bar.
std::string_view pop_filled_line(std::string_view& text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  const std::size_t start = text.find_last_of("\r\n") + 1;
  const std::string_view line = trim(text.substr(start));
  text = text.substr(0, start);
  return line;
}

std::optional<double> number_in(const nlohmann::ordered_json& value) {
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (value.is_null()) return not_a_number();
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

// Members that are no numbers, such as a message, are passed over.
void read_outputs(const nlohmann::ordered_json& object, Reply& reply) {
  for (const auto& [name, value] : object.items()) {
    if (const std::optional<double> number = number_in(value)) {
      reply.outputs.emplace_back(name, *number);
    } else if (value.is_array() &&
               std::ranges::all_of(value, [](auto& v) { return number_in(v).has_value(); })) {
      std::vector<double> numbers;
      for (const auto& element : value) numbers.push_back(number_in(element).value_or(0));
      reply.outputs.emplace_back(name, std::move(numbers));
    }
  }
}

}  // namespace

CommandLine::CommandLine(std::span<const std::string> words,
                         std::span<const Call::Parameter> parameters)
    : parameters_(parameters) {
  for (const std::string& word : words) words_.push_back(parse(word));
  if (words_[0].size() > 1) {
    throw InputError(excerpt(words[0]) + ": a parameter cannot choose the program");
  }
}

std::optional<CommandLine::Piece> CommandLine::place_named(std::string_view name) const {
  for (const Call::Parameter& parameter : parameters_) {
    if (name == parameter.name)
      return Piece{{}, false, &parameter, parameter.first, parameter.size};
    if (!parameter.is_vector || !name.starts_with(parameter.name + '[') || !name.ends_with(']'))
      continue;
    const std::string_view digits =
        name.substr(parameter.name.size() + 1, name.size() - parameter.name.size() - 2);
    const auto index = parse_integer<std::size_t>(digits);
    if (!index || *index >= parameter.size) {
      throw InputError(fmt::format("{{{}}}: the elements of {} are 0 to {}", excerpt(name),
                                   parameter.name, parameter.size - 1));
    }
    return Piece{{}, false, &parameter, parameter.first + *index, 1};
  }
  if (name == "scratch") return Piece{{}, true};
  // Other braces belong to the program, as in a script for awk. A typo would fail every call.
  constexpr std::size_t kShortestTypo = 3;
  std::vector<std::string_view> names{"scratch"};
  for (const Call::Parameter& parameter : parameters_) names.emplace_back(parameter.name);
  for (const std::string_view known : names) {
    if (name.size() < kShortestTypo || !formula::is_plain_name(name) || !resembles(name, known))
      continue;
    throw InputError(fmt::format(
        "{{{0}}} names no parameter; did you mean {{{1}}}? Write {{{{{0}}}}} to pass it as it is",
        name, known));
  }
  return std::nullopt;
}

std::vector<CommandLine::Piece> CommandLine::parse(std::string_view word) {
  std::vector<Piece> pieces;
  std::string text;
  while (!word.empty()) {
    const std::size_t close = word[0] == '{' ? word.find('}') : std::string_view::npos;
    const std::string_view inside =
        close == std::string_view::npos ? "" : word.substr(1, close - 1);
    if (inside.starts_with('{') && word.substr(close).starts_with("}}") &&
        formula::is_plain_name(inside.substr(1, inside.find('[') - 1))) {
      text += word.substr(1, close);
      word.remove_prefix(close + 2);
    } else if (std::optional<Piece> place = inside.empty() ? std::nullopt : place_named(inside)) {
      place->text = std::exchange(text, {});
      needs_scratch_ = needs_scratch_ || place->is_scratch;
      pieces.push_back(*std::move(place));
      word.remove_prefix(close + 1);
    } else {
      text += word[0];
      word.remove_prefix(1);
    }
  }
  pieces.push_back({std::move(text)});
  return pieces;
}

std::vector<std::string> CommandLine::words(std::span<const double> values,
                                            const std::string& scratch) const {
  std::vector<std::string> filled;
  for (const std::vector<Piece>& pieces : words_) {
    std::string& word = filled.emplace_back();
    for (const Piece& piece : pieces) {
      word += piece.text;
      if (piece.is_scratch) word += scratch;
      for (std::size_t k = 0; k < piece.count; ++k) {
        if (k > 0) word += ',';
        word += text_of(*piece.parameter, values[piece.first + k]);
      }
    }
  }
  return filled;
}

std::string values_as_json(std::span<const double> values,
                           std::span<const Call::Parameter> parameters) {
  std::string json = "{";
  for (const Call::Parameter& parameter : parameters) {
    json += fmt::format("{}{}: ", json.size() > 1 ? ", " : "", formats::json_text(parameter.name));
    if (parameter.is_vector) json += '[';
    for (std::size_t k = 0; k < parameter.size; ++k) {
      const std::string text = text_of(parameter, values[parameter.first + k]);
      // Among names, a number is still a number.
      const bool is_number = parse_number(text) && nlohmann::json::accept(text);
      if (k > 0) json += ", ";
      json += (is_number ? text : formats::json_text(text));
    }
    if (parameter.is_vector) json += ']';
  }
  return json + "}\n";
}

Reply read_reply(std::string_view output) {
  const std::string_view line = pop_filled_line(output);
  Reply reply;
  if (line.starts_with('{')) {
    const auto object =
        nlohmann::ordered_json::parse(formats::with_null_for_no_number(line), nullptr, false);
    if (object.is_object()) read_outputs(object, reply);
    if (!reply.outputs.empty()) return reply;
  } else if (const std::string word =
                 lowercase(line.substr(line.starts_with('-') || line.starts_with('+') ? 1 : 0));
             word == "nan" || word == "inf" || word == "infinity") {
    return reply;
  } else if (const std::optional<double> number = formats::cell_number(line, '.');
             number && !std::isnan(*number)) {
    return *number;
  }
  reply.end = Reply::End::failed;
  reply.message = line.empty() ? "it printed nothing"
                               : fmt::format(
                                     "its last line, '{}', is neither a number nor a JSON "
                                     "object of numbers",
                                     excerpt(line));
  return reply;
}

std::string last_lines(std::string_view text) {
  constexpr int kLines = 5;
  constexpr std::size_t kLongestLine = 300;
  std::string joined;
  for (int count = 0; count < kLines; ++count) {
    std::string_view line = pop_filled_line(text);
    if (line.empty()) break;
    std::size_t end = std::min(line.size(), kLongestLine);
    while (end < line.size() && end > 0 && is_continuation(line[end])) --end;
    joined = fmt::format("{}{}{}", line.substr(0, end), count == 0 ? "" : " | ", joined);
  }
  // A control character could steer a terminal, and other bytes would spoil the history's UTF-8.
  std::ranges::replace_if(joined, [](char c) { return (c >= 0 && c < ' ') || c == '\x7f'; }, ' ');
  return nlohmann::json::parse(formats::json_text(joined)).get<std::string>();
}

}  // namespace swarmfit::black_box
