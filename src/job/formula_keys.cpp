// The forms that formulas and parameters may be written in.
#include "job/formula_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "formats/broken_rows.hpp"
#include "formula/syntax.hpp"

namespace swarmfit::job {
namespace {

constexpr auto kScales = std::to_array<Word<formula::Scale>>(
    {{"linear", formula::Scale::linear}, {"log", formula::Scale::log}});

formula::Formula read_formula(const Node& node) {
  constexpr std::string_view kSpace = " \t\r\n";
  if (node.kind == Node::Kind::list || node.kind == Node::Kind::map) {
    node.refuse("expected one formula; put it in quotes if it starts with [ or '- ', or has ': '");
  }
  const std::size_t start = node.text.find_first_not_of(kSpace);
  if (start == std::string::npos) node.refuse("expected a formula");
  const std::size_t end = node.text.find_last_not_of(kSpace) + 1;
  return {.text = node.text.substr(start, end - start), .origin = node.place()};
}

Node print_formula(const formula::Formula& formula) {
  return make_node(Node::Kind::formula, formula.text);
}

double read_constant(const Node& node) {
  const std::string_view text = trim(node.text);
  if (text.empty()) node.refuse("expected a number, or a formula such as 2*pi");
  if (const auto plain = parse_number(text)) return *plain;
  const double value =
      spells_no_finite_number(text)
          ? formats::kMissing
          : formula::constant_value({.text = std::string(text), .origin = node.place()});
  if (!std::isfinite(value)) node.refuse("expected a finite number");
  return value;
}

int read_vector_size(const Node& node) {
  constexpr int kMost = std::numeric_limits<int>::max();
  const double size = read_constant(node);
  if (size < 1 || size > kMost || size != std::floor(size)) {
    node.refuse(fmt::format("expected a whole number from 1 to {}", kMost));
  }
  return static_cast<int>(size);
}

// Printed only where it differs from `usual`.
template <class Value>
Format<Value> unless(Value usual, Format<Value> format) {
  format.print = [=, print = format.print](Value value) {
    return value == usual ? Node{} : print(value);
  };
  return format;
}

std::vector<Field> parameter_fields(formula::Parameter& parameter) {
  const Format<int> size{.read = read_vector_size, .print = count(1).print};
  const auto bounds = such_that(
      one_or_more(constant_number()), [](const std::vector<double>& list) { return !list.empty(); },
      "expected a number, or a formula such as 2*pi");
  return {field("min", parameter.min, bounds),
          field("max", parameter.max, bounds),
          field("values", parameter.values, one_or_more(constant_number())),
          field("start", parameter.start, one_or_more(constant_number())),
          field("size", parameter.size, if_given(size)),
          field("scale", parameter.scale, unless(formula::Scale::linear, choice(kScales))),
          field("integer", parameter.integer, unless(false, boolean())),
          field("periodic", parameter.periodic, unless(false, boolean()))};
}

void check_counts(const Node& node, const formula::Parameter& parameter,
                  const std::array<std::size_t, 3>& counts) {
  for (const auto& [key, count] :
       {std::pair{"min", counts[0]}, {"max", counts[1]}, {"start", counts[2]}}) {
    if (count > 1 && std::cmp_not_equal(count, parameter.size.value_or(1))) {
      node.find(key)->refuse(fmt::format("{} numbers need size: {}", count, count));
    }
  }
}

void read_parameter_keys(const Node& node, formula::Parameter& parameter) {
  read_fields(node, parameter_fields(parameter));
  const Node* const values = node.find("values");
  if (values != nullptr && parameter.values.empty()) values->refuse("expected at least one number");
  for (const char* key : {"min", "max"}) {
    const Node* const bound = node.find(key);
    if (bound != nullptr && values != nullptr) bound->refuse("give either values, or min and max");
    if (bound == nullptr && values == nullptr) {
      node.refuse(fmt::format("the key '{}' is missing", key));
    }
  }
  check_counts(node, parameter,
               {parameter.min.size(), parameter.max.size(), parameter.start.size()});
}

formula::Parameter read_parameter(const Node& node) {
  formula::Parameter parameter;
  parameter.name = node.key;
  parameter.origin = node.place();
  if (node.kind == Node::Kind::map) {
    read_parameter_keys(node, parameter);
  } else if (node.kind == Node::Kind::text) {
    parameter.min = parameter.max = {read_constant(node)};
  } else if (node.children.size() == 2) {
    parameter.min = {read_constant(node.children[0])};
    parameter.max = {read_constant(node.children[1])};
  } else if (node.key.find(':') != std::string::npos) {
    node.refuse("put a space after the colon");
  } else {
    node.refuse(
        "expected [min, max], one number to fix the value, or {values: [...]} for a choice");
  }
  for (int i = 0; i < std::max(std::ssize(parameter.min), std::ssize(parameter.max)); ++i) {
    check_bounds(node, parameter.bounds(i).lower, parameter.bounds(i).upper);
  }
  return parameter;
}

bool is_a_name(const Node& node) {
  if (node.kind != Node::Kind::text) return false;
  try {
    read_constant(node);
    return false;
  } catch (const InputError&) {
    return true;
  }
}

std::span<const Node> items_of(const Node& node) {
  return node.kind == Node::Kind::text ? std::span(&node, 1) : std::span(node.children);
}

// If any listed value is a name, all are. The keys are then read with indices in their place.
formula::Parameter read_black_box_parameter(const Node& node) {
  if (node.kind == Node::Kind::list && !node.children.empty() &&
      std::ranges::all_of(node.children, is_a_name) &&
      !spells_no_finite_number(node.children[0].text)) {
    node.refuse("expected [min, max], or {values: [...]} for a choice");
  }
  const Node* const values = node.kind == Node::Kind::map ? node.find("values") : nullptr;
  if (values == nullptr || std::ranges::none_of(items_of(*values), is_a_name))
    return read_parameter(node);
  std::vector<std::string> names;
  for (const Node& item : items_of(*values)) {
    if (item.kind != Node::Kind::text)
      item.refuse("expected a name or a number; put null in quotes");
    if (item.text.find('\0') != std::string::npos) item.refuse("a name cannot have a zero byte");
    if (std::ranges::count(names, item.text) == 0) names.push_back(item.text);
  }
  const auto to_index = [&](Node& item) {
    const auto found = std::ranges::find(names, item.text);
    if (found == names.end()) item.refuse("it is not one of the values");
    item.text = std::to_string(found - names.begin());
  };
  Node indexed = node;
  for (Node& child : indexed.children) {
    if (child.key != "values" && child.key != "start") continue;
    if (child.kind == Node::Kind::text) to_index(child);
    std::ranges::for_each(child.children, to_index);
  }
  formula::Parameter parameter = read_parameter(indexed);
  parameter.names = std::move(names);
  return parameter;
}

void print_names(const std::vector<std::string>& names, Node& node) {
  if (node.kind != Node::Kind::list) {
    node.kind = Node::Kind::text;
    node.text = names.at(static_cast<std::size_t>(parse_number(node.text).value()));
  }
  for (Node& item : node.children) print_names(names, item);
}

bool names_a_column(const Node& node) {
  if (node.kind != Node::Kind::text) return std::ranges::any_of(node.children, names_a_column);
  const std::string_view text = trim(node.text);
  if (text.empty() || parse_number(text) || spells_no_finite_number(text)) return false;
  const formula::Formula formula = read_formula(node);
  return std::ranges::any_of(
      formula::free_names(formula::parse(formula)),
      [](std::string_view name) { return name != "pi" && name != "π" && name != "e"; });
}

std::vector<Field> data_bound_fields(formula::Parameter& parameter, formula::DataBounds& bounds) {
  const auto formulas = such_that(
      one_or_more(formula_text()), [](const auto& list) { return !list.empty(); },
      "expected a number, or a formula such as max(y)");
  std::vector<Field> fields{required(field("min", bounds.min, formulas)),
                            required(field("max", bounds.max, formulas)),
                            field("start", bounds.start, one_or_more(formula_text()))};
  for (const Field& other : parameter_fields(parameter)) {
    if (other.key != "values" && std::ranges::count(fields, other.key, &Field::key) == 0) {
      fields.push_back(other);
    }
  }
  return fields;
}

formula::Parameter read_curve_parameter(const Node& node) {
  const bool is_map = node.kind == Node::Kind::map;
  const auto is_from_data = [](const Node& child) {
    return (child.key == "min" || child.key == "max" || child.key == "start") &&
           names_a_column(child);
  };
  const bool has_form = is_map || node.kind == Node::Kind::text || node.children.size() == 2;
  if (!has_form || node.find("values") != nullptr ||
      !(is_map ? std::ranges::any_of(node.children, is_from_data) : names_a_column(node))) {
    return read_parameter(node);
  }
  formula::Parameter parameter;
  parameter.name = node.key;
  parameter.origin = node.place();
  formula::DataBounds& bounds = parameter.from_data.emplace();
  if (!is_map) {
    bounds.min = {read_formula(node.children.empty() ? node : node.children.front())};
    bounds.max = {read_formula(node.children.empty() ? node : node.children.back())};
    return parameter;
  }
  read_fields(node, data_bound_fields(parameter, bounds));
  check_counts(node, parameter, {bounds.min.size(), bounds.max.size(), bounds.start.size()});
  return parameter;
}

Node print_parameter(formula::Parameter parameter) {
  if (parameter.from_data) {
    Node node = print_fields(data_bound_fields(parameter, *parameter.from_data));
    node.key = parameter.name;
    return node;
  }
  Node node = print_fields(parameter_fields(parameter));
  if (!parameter.values.empty()) {
    std::erase_if(node.children,
                  [](const Node& child) { return child.key == "min" || child.key == "max"; });
    for (Node& child : node.children) {
      const bool has_values = child.key == "values" || child.key == "start";
      if (has_values && !parameter.names.empty()) print_names(parameter.names, child);
    }
  } else if (node.children.size() == 2) {
    node = range().print(parameter.bounds(0));
  }
  node.key = parameter.name;
  return node;
}

template <formula::Parameter (*kReadOne)(const Node&)>
std::vector<formula::Parameter> read_parameters(const Node& node) {
  if (node.kind != Node::Kind::map || node.children.empty()) {
    node.refuse("expected names with their bounds, as in {a: [0, 1], b: [-5, 5]}");
  }
  std::vector<formula::Parameter> parameters(node.children.size());
  std::ranges::transform(node.children, parameters.begin(), kReadOne);
  return parameters;
}

Node print_parameters(const std::vector<formula::Parameter>& parameters) {
  Node map = make_node(Node::Kind::map);
  map.children.resize(parameters.size());
  std::ranges::transform(parameters, map.children.begin(), print_parameter);
  return map;
}

}  // namespace

bool spells_no_finite_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("+-."), text.size()));
  const std::string word = lowercase(text);
  return word == "inf" || word == "infinity" || word == "nan";
}

Format<double> constant_number() { return {.read = read_constant, .print = number().print}; }

Format<double> tolerance() {
  return such_that(number(), [](double value) { return value >= 0; }, "expected 0 or more");
}

Field ode_keys(ode::Options& options) {
  const std::vector<Field> fields{
      field("tolerance", options.tolerance, if_given(number(1e-13, 0.1))),
      field("steps", options.steps, if_given(count(1)))};
  return {
      .key = "ode",
      .read = [fields](const Node& node) { read_fields(node, fields); },
      .print = [fields, &options] { return options.is_given() ? print_fields(fields) : Node(); },
      .fields = {}};
}

Format<formula::Formula> formula_text() { return {.read = read_formula, .print = print_formula}; }

Format<std::optional<formula::Formula>> formula_if_any() {
  using Maybe = std::optional<formula::Formula>;
  return {[](const Node& node) {
            return node.kind == Node::Kind::empty ? Maybe() : read_formula(node);
          },
          [](const Maybe& formula) { return formula ? print_formula(*formula) : Node{}; }};
}

Format<std::vector<formula::Parameter>> parameter_list() {
  return {.read = read_parameters<read_parameter>, .print = print_parameters};
}

Format<std::vector<formula::Parameter>> black_box_parameter_list() {
  return {.read = read_parameters<read_black_box_parameter>, .print = print_parameters};
}

Format<std::vector<formula::Parameter>> curve_parameter_list() {
  return {.read = read_parameters<read_curve_parameter>, .print = print_parameters};
}

}  // namespace swarmfit::job
