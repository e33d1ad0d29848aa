// Reads and prints the basic kinds of value, and gives advice on unknown keys.
#include "job/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace swarmfit::job {
namespace {

const std::string& scalar(const Node& node, const std::string& expected) {
  if (node.kind != Node::Kind::text || node.text.empty()) node.refuse("expected " + expected);
  return node.text;
}

double read_number(const Node& node) {
  const auto value = parse_number(trim(scalar(node, "a number")));
  if (!value) node.refuse("expected a finite number");
  return *value;
}

Node print_number(double value) { return make_node(Node::Kind::plain, fmt::to_string(value)); }

Range read_range(const Node& node) {
  Range range;
  if (node.kind == Node::Kind::text) {
    range.lower = range.upper = read_number(node);
  } else if (node.kind == Node::Kind::map) {
    read_fields(node, {required(field("min", range.lower, number())),
                       required(field("max", range.upper, number()))});
  } else if (node.children.size() == 2) {
    range = {read_number(node.children[0]), read_number(node.children[1])};
  } else {
    node.refuse("expected [min, max], or one number to fix the value");
  }
  check_bounds(node, range.lower, range.upper);
  return range;
}

Node print_range(const Range& range) {
  if (range.lower == range.upper) return print_number(range.lower);
  Node list = make_node(Node::Kind::list);
  list.children = {print_number(range.lower), print_number(range.upper)};
  return list;
}

// The dotted path of `key` in the sections below `fields`, or nothing.
std::string nested_path(std::string_view key, const std::vector<Field>& fields) {
  for (const Field& field : fields) {
    if (field.key == key) return std::string(key);
    const std::string below = nested_path(key, field.fields);
    if (!below.empty()) return fmt::format("{}.{}", field.key, below);
  }
  return {};
}

std::string advice_on_key(std::string_view key, const std::vector<Field>& fields) {
  if (key.find(':') != std::string_view::npos) return "put a space after the colon";
  const std::string nested = nested_path(key, fields);
  if (!nested.empty()) return fmt::format("did you mean '{}'?", nested);
  std::vector<std::string_view> keys(fields.size());
  std::ranges::transform(fields, keys.begin(), &Field::key);
  return suggest(key, keys);
}

}  // namespace

void read_fields(const Node& map, const std::vector<Field>& fields) {
  if (map.kind != Node::Kind::map && map.kind != Node::Kind::empty) {
    map.refuse(fmt::format("expected keys, as in {{{}: ...}}", fields.front().key));
  }
  for (const Node& child : map.children) {
    const auto field = std::ranges::find(fields, child.key, &Field::key);
    if (field == fields.end()) {
      throw InputError(fmt::format("{}: unknown key {}; {}", child.origin, child.path,
                                   advice_on_key(child.key, fields)));
    }
    if (field->read) {
      field->read(child);
    } else {
      read_fields(child, field->fields);
    }
  }
  for (const Field& field : fields) {
    if (field.required && map.find(field.key) == nullptr) {
      map.refuse(fmt::format("the key '{}' is missing", field.key));
    }
  }
}

Node print_fields(const std::vector<Field>& fields) {
  Node map = make_node(Node::Kind::map);
  for (const Field& field : fields) {
    Node child = field.print ? field.print() : print_fields(field.fields);
    if (child.kind == Node::Kind::empty) continue;
    child.key = field.key;
    map.children.push_back(std::move(child));
  }
  return map;
}

std::size_t read_word(const Node& node, std::span<const std::string_view> words) {
  const std::string word =
      lowercase(scalar(node, fmt::format("one of: {}", fmt::join(words, ", "))));
  const auto known = std::ranges::find(words, word);
  if (known == words.end()) node.refuse("unknown value; " + suggest(word, words));
  return known - words.begin();
}

std::uint64_t read_count(const Node& node, std::uint64_t least, std::uint64_t most) {
  const std::string expected = fmt::format("a whole number from {} to {}", least, most);
  const std::string_view text = scalar(node, expected);
  std::optional<std::uint64_t> value = parse_integer<std::uint64_t>(text);
  if (!value) {
    constexpr double kLargestExact = 0x1p53;
    const double real = read_number(node);  // such as 1e5
    const bool is_whole = real >= 0 && real <= kLargestExact && real == std::floor(real);
    if (is_whole) value = static_cast<std::uint64_t>(real);
  }
  if (!value || *value < least || *value > most) node.refuse("expected " + expected);
  return *value;
}

void check_bounds(const Node& node, double min, double max) {
  if (min > max) node.refuse(fmt::format("the bounds are reversed: {} is above {}", min, max));
  if (!std::isfinite(max - min)) node.refuse("the range is too wide to compute with");
}

Format<bool> boolean() {
  static constexpr auto kSpellings =
      std::to_array<std::string_view>({"true", "false", "yes", "no", "on", "off"});
  return {.read = [](const Node& node) { return read_word(node, kSpellings) % 2 == 0; },
          .print = [](bool value) { return make_node(Node::Kind::plain, fmt::to_string(value)); }};
}

Format<double> number(double least, double most) {
  const auto read = [=](const Node& node) {
    const double value = read_number(node);
    if (value >= least && value <= most) return value;
    node.refuse(fmt::format("expected a number from {} to {}", least, most));
  };
  return {read, print_number};
}

Format<double> positive() {
  return such_that(number(), [](double value) { return value > 0; }, "expected a number above 0");
}

Format<Range> range() { return {.read = read_range, .print = print_range}; }

Format<std::filesystem::path> file_name() {
  return {.read = [](const Node& node) { return node.folder / scalar(node, "a file name"); },
          .print =
              [](const std::filesystem::path& file) {
                if (file.empty()) return Node{};
                Node node = make_node(Node::Kind::text, std::filesystem::absolute(file).string());
                node.is_file = true;
                return node;
              }};
}

Field section(std::string_view key, std::vector<Field> fields) {
  return {.key = key, .read = {}, .print = {}, .fields = std::move(fields)};
}

Field required(Field field) {
  field.required = true;
  return field;
}

}  // namespace swarmfit::job
