// The keys below `minimize`, `maximize` and `fit`.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "job/sections.hpp"

namespace swarmfit::job {
namespace {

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

Format<formula::Formula> formula_text() { return {.read = read_formula, .print = print_formula}; }

// No word can stand for "none", since a column may have any name.
Format<std::optional<formula::Formula>> formula_if_any() {
  return {.read =
              [](const Node& node) {
                return node.kind == Node::Kind::empty ? std::optional<formula::Formula>()
                                                      : read_formula(node);
              },
          .print =
              [](const std::optional<formula::Formula>& formula) {
                return formula ? print_formula(*formula) : Node{};
              }};
}

Format<ObjectiveKind> function_name() {
  const auto read = [](const Node& node) {
    if (node.text.find_first_of("+*/^(") != std::string::npos) {
      node.refuse("this key names a built-in function; write a formula under the key 'formula'");
    }
    return choice<ObjectiveKind>().read(node);
  };
  return {.read = read, .print = choice<ObjectiveKind>().print};
}

Format<std::vector<std::string>> column_names() {
  const auto read = [](const Node& node) {
    if (trim(node.text).empty()) node.refuse("expected a column's name");
    return std::string(trim(node.text));
  };
  const auto print = [](const std::string& name) { return make_node(Node::Kind::text, name); };
  const auto distinct = [](const std::vector<std::string>& names) {
    return std::set(names.begin(), names.end()).size() == names.size();
  };
  return such_that(one_or_more<std::string>({.read = read, .print = print}), distinct,
                   "a name is given twice");
}

Field data_field(fit::readers::CurveData& data) {
  const auto file = or_empty("example", file_name());
  const auto read = [&data, file](const Node& node) {
    if (node.kind != Node::Kind::map || node.children.empty()) {
      data.file = file.read(node);
      return;
    }
    for (const Node& array : node.children) {
      data.arrays.push_back({.name = array.key, .file = file_name().read(array)});
    }
  };
  const auto print = [&data, file] {
    if (data.arrays.empty()) return file.print(data.file);
    Node map = make_node(Node::Kind::map);
    for (const fit::readers::NamedArray& array : data.arrays) {
      map.children.emplace_back(file_name().print(array.file)).key = array.name;
    }
    return map;
  };
  return {.key = "data", .read = read, .print = print, .fields = {}};
}

}  // namespace

std::vector<Field> function_fields(FunctionJob& job) {
  return {field("function", job.function, function_name()),
          field("dimensions", job.dimensions, count(1))};
}

void check_function(const FunctionJob& job, const Node& section) {
  for (const Node& key : section.children) {
    if (key.key == "function" || key.key == "dimensions") continue;
    key.refuse("a built-in function takes only dimensions; give either function or formula");
  }
  if (job.function == ObjectiveKind::rosenbrock && job.dimensions < 2) {
    section.find("dimensions")->refuse("rosenbrock needs at least 2");
  }
}

std::vector<Field> formula_fields(formula::FormulaProblem& problem) {
  const auto tolerance =
      such_that(number(), [](double value) { return value >= 0; }, "expected 0 or more");
  return {field("formula", problem.formula, formula_text()),
          field("parameters", problem.parameters, parameter_list()),
          field("constraints", problem.constraints, one_or_more(formula_text())),
          field("tolerance", problem.tolerance, tolerance)};
}

void check_formula(const Node& section) {
  if (section.find("formula") == nullptr) {
    section.refuse("the key 'formula' is missing, or 'function' for a built-in one");
  }
  if (const Node* dimensions = section.find("dimensions")) {
    dimensions->refuse("this goes with function; a formula's vector is {min, max, size}");
  }
  if (section.find("parameters") == nullptr) section.refuse("the key 'parameters' is missing");
}

Field fit_section(FitJob& fit) {
  fit::FitOptions& options = fit.options;
  return section(
      "fit",
      {required(data_field(fit.data)), field("columns", fit.data.columns, column_names()),
       required(field("formula", options.formula, formula_text())),
       field("y", options.y, formula_if_any()), field("sigma", options.sigma, formula_if_any()),
       field("by", fit.data.by, column_names()),
       field("loss", options.loss, choice<fit::FitLoss>()),
       field("knee", options.knee, if_given(positive())),
       required(field("parameters", options.parameters, parameter_list()))});
}

void check_fit(const FitJob& fit, const Node& section) {
  if (fit.options.knee && fit.options.loss != fit::FitLoss::huber) {
    section.find("knee")->refuse("this goes with loss: huber");
  }
  if (!fit.data.file && !fit.data.columns.empty()) {
    section.find("columns")->refuse("this names the columns of one file; leave it out");
  }
  // Otherwise the index `y` of a stack of images would be fitted.
  const auto is_default_y = [](const fit::readers::NamedArray& array) {
    return lowercase(array.name) == "value" || lowercase(array.name) == "y";
  };
  if (!fit.options.y && !fit.data.arrays.empty() &&
      std::ranges::none_of(fit.data.arrays, is_default_y)) {
    section.refuse("the key 'y' is missing: it names the array to fit");
  }
}

}  // namespace swarmfit::job
