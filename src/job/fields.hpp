// The building blocks for declaring a job's keys. One declaration both reads and prints a key, so
// the two cannot drift apart.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "job/tree.hpp"
#include "job/words.hpp"
#include "portable/numeric/range.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {

// How one kind of value is written. `read` throws InputError.
template <class Value>
struct Format {
  std::function<Value(const Node&)> read;
  std::function<Node(const Value&)> print;
};

// A key, bound to the variable that holds its value. A section has `fields` instead.
struct Field {
  std::string_view key;
  std::function<void(const Node&)> read;
  std::function<Node()> print;  // an empty node leaves the key out
  std::vector<Field> fields;
  bool required = false;
};

void read_fields(const Node& map, const std::vector<Field>& fields);
Node print_fields(const std::vector<Field>& fields);

std::size_t read_word(const Node& node, std::span<const std::string_view> words);
std::uint64_t read_count(const Node& node, std::uint64_t least, std::uint64_t most);
void check_bounds(const Node& node, double min, double max);

Format<bool> boolean();
Format<double> number(double least = std::numeric_limits<double>::lowest(),
                      double most = std::numeric_limits<double>::max());
Format<double> positive();
Format<Range> range();  // [min, max], {min, max} or one number
Format<std::filesystem::path> file_name();

template <std::integral Integer = int>
Format<Integer> count(std::uint64_t least,
                      std::uint64_t most = std::numeric_limits<Integer>::max()) {
  return {[=](const Node& node) { return static_cast<Integer>(read_count(node, least, most)); },
          [](Integer value) { return make_node(Node::Kind::plain, std::to_string(value)); }};
}

// One of `words`, which must outlive the format.
template <class Choice, std::size_t kCount>
Format<Choice> choice(const std::array<Word<Choice>, kCount>& words) {
  return {[&words](const Node& node) {
            std::array<std::string_view, kCount> texts;
            std::ranges::transform(words, texts.begin(), &Word<Choice>::text);
            return words[read_word(node, texts)].choice;
          },
          [&words](Choice value) { return make_node(Node::Kind::text, word_for(value, words)); }};
}

template <HasWords Choice>
Format<Choice> choice() {
  return choice(kWords<Choice>);
}

// Also accepts `word`, which stands for `meaning`.
template <class Value>
Format<Value> or_word(std::string_view word, const Value& meaning, Format<Value> format) {
  format.read = [=, read = format.read](const Node& node) {
    try {
      return lowercase(node.text) == word ? meaning : read(node);
    } catch (const InputError&) {
      if (resembles(node.text, word)) node.refuse("did you mean '" + std::string(word) + "'?");
      throw;
    }
  };
  return format;
}

// Prints `value` as `word`, and reads it back.
template <class Value>
Format<Value> named(std::string_view word, Value value, Format<Value> format) {
  format.print = [=, print = format.print](const Value& other) {
    return other == value ? make_node(Node::Kind::text, std::string(word)) : print(other);
  };
  return or_word(word, value, std::move(format));
}

// Also accepts `word`, which leaves the value empty.
template <class Value>
Format<std::optional<Value>> or_empty(std::string_view word, const Format<Value>& format) {
  const auto print = [=](const std::optional<Value>& value) {
    return value ? format.print(*value) : make_node(Node::Kind::text, std::string(word));
  };
  return or_word<std::optional<Value>>(word, std::nullopt, {format.read, print});
}

template <class Value>
Format<std::optional<Value>> or_auto(const Format<Value>& format) {
  return or_empty("auto", format);
}

// For a key with no default: printed only when it is set, and unset by `auto` or `off`.
template <class Value>
Format<std::optional<Value>> if_given(const Format<Value>& format) {
  return {or_word<std::optional<Value>>("off", std::nullopt, or_auto(format)).read,
          [=](const std::optional<Value>& value) { return value ? format.print(*value) : Node{}; }};
}

// One value, or a list of them. A key without a value is an empty list, which is not printed.
template <class Value>
Format<std::vector<Value>> one_or_more(const Format<Value>& format) {
  const auto read = [read_one = format.read](const Node& node) {
    std::vector<Value> values;
    if (node.kind == Node::Kind::list) {
      for (const Node& item : node.children) values.push_back(read_one(item));
    } else if (node.kind != Node::Kind::empty) {
      values.push_back(read_one(node));
    }
    return values;
  };
  const auto print = [print_one = format.print](const std::vector<Value>& values) {
    if (values.size() == 1) return print_one(values.front());
    Node list = make_node(values.empty() ? Node::Kind::empty : Node::Kind::list);
    for (const Value& value : values) list.children.push_back(print_one(value));
    return list;
  };
  return {read, print};
}

// Refuses with `cause` what `format` reads and `holds` does not accept.
template <class Value, class Holds>
Format<Value> such_that(Format<Value> format, Holds holds, std::string_view cause) {
  format.read = [=, read = format.read](const Node& node) {
    Value value = read(node);
    if (!holds(value)) node.refuse(cause);
    return value;
  };
  return format;
}

template <class Value>
Field field(std::string_view key, Value& value, const Format<Value>& format) {
  return {.key = key,
          .read = [&value, read = format.read](const Node& node) { value = read(node); },
          .print = [&value, print = format.print] { return print(value); },
          .fields = {}};
}

Field section(std::string_view key, std::vector<Field> fields);
Field required(Field field);

}  // namespace swarmfit::job
