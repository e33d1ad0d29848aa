// The keys below `fit`.
#include <algorithm>
#include <set>

#include "apps/fit/job.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
#include "formula/states.hpp"
#include "job/formula_keys.hpp"

namespace swarmfit::fit {
namespace {

using job::Field;
using job::Format;
using job::Node;

constexpr auto kFitLosses = std::to_array<job::Word<FitLoss>>(
    {{"squares", FitLoss::squares}, {"huber", FitLoss::huber}, {"poisson", FitLoss::poisson}});

constexpr auto kLayouts =
    std::to_array<job::Word<readers::TableLayout>>({{"points", readers::TableLayout::points},
                                                    {"columns", readers::TableLayout::columns},
                                                    {"rows", readers::TableLayout::rows}});

Format<std::string> any_word() {
  const auto read = [](const Node& node) {
    if (trim(node.text).empty()) node.refuse("expected a word, such as BLQ or \"<9\"");
    return std::string(trim(node.text));
  };
  return {read, [](const std::string& word) { return job::make_node(Node::Kind::text, word); }};
}

// Jobs that do not set it print as they did before it existed, which a checkpoint compares.
Format<readers::TableLayout> table_layout() {
  const Format<readers::TableLayout> choice = job::choice(kLayouts);
  return {choice.read, [choice](readers::TableLayout layout) {
            return layout == readers::TableLayout::points ? Node{} : choice.print(layout);
          }};
}

Format<std::string> encoding_name() {
  return such_that(any_word(), formats::is_encoding,
                   "expected an encoding that iconv knows, such as latin1, cp1252 or utf-16");
}

Format<std::vector<std::string>> column_names() {
  const auto read = [](const Node& node) {
    if (trim(node.text).empty()) node.refuse("expected a column's name");
    return std::string(trim(node.text));
  };
  const auto print = [](const std::string& name) { return job::make_node(Node::Kind::text, name); };
  const auto distinct = [](const std::vector<std::string>& names) {
    return std::set(names.begin(), names.end()).size() == names.size();
  };
  return such_that(job::one_or_more<std::string>({.read = read, .print = print}), distinct,
                   "a name is given twice");
}

Format<std::vector<Derived>> derived_values() {
  const auto read = [](const Node& node) {
    if (node.kind != Node::Kind::map && node.kind != Node::Kind::empty) {
      node.refuse("expected names with their formulas, as in {fwhm: 2.355*s}");
    }
    std::vector<Derived> all(node.children.size());
    std::ranges::transform(node.children, all.begin(), [](const Node& child) {
      return Derived{child.key, job::formula_text().read(child)};
    });
    return all;
  };
  const auto print = [](const std::vector<Derived>& all) {
    Node map = job::make_node(all.empty() ? Node::Kind::empty : Node::Kind::map);
    for (const auto& [name, formula] : all) {
      map.children.emplace_back(job::formula_text().print(formula)).key = name;
    }
    return map;
  };
  return {read, print};
}

std::vector<Field> dose_fields(Dosing& dose) {
  return {required(field("amount", dose.amount, job::formula_text())),
          field("rate", dose.rate, job::formula_if_any()),
          field("lag", dose.lag, job::formula_if_any())};
}

Format<std::vector<Dosing>> dose_list() {
  const auto read = [](const Node& node) {
    if (node.kind != Node::Kind::map && node.kind != Node::Kind::empty) {
      node.refuse("expected states with their columns, as in {central: amt}");
    }
    std::vector<Dosing> all;
    for (const Node& child : node.children) {
      Dosing& dose = all.emplace_back(Dosing{child.key, {}, {}, {}});
      if (child.kind == Node::Kind::map) {
        job::read_fields(child, dose_fields(dose));
      } else {
        dose.amount = job::formula_text().read(child);
      }
    }
    return all;
  };
  const auto print = [](const std::vector<Dosing>& all) {
    Node map = job::make_node(all.empty() ? Node::Kind::empty : Node::Kind::map);
    for (Dosing dose : all)
      map.children.emplace_back(job::print_fields(dose_fields(dose))).key = dose.state;
    return map;
  };
  return {read, print};
}

Format<int> axis_number() {
  const auto read = [](const Node& node) {
    const std::optional<int> axis = parse_integer<int>(trim(node.text));
    if (!axis) node.refuse("expected the number of an axis, such as 0 or -1");
    return *axis;
  };
  return {read, [](int axis) { return job::make_node(Node::Kind::plain, std::to_string(axis)); }};
}

Field data_field(readers::CurveData& data) {
  const auto file = or_empty("example", job::file_name());
  const auto read = [&data, file](const Node& node) {
    if (node.kind != Node::Kind::map || node.children.empty()) {
      data.file = file.read(node);
      return;
    }
    for (const Node& array : node.children) {
      data.arrays.push_back({.name = array.key, .file = job::file_name().read(array)});
    }
  };
  const auto print = [&data, file] {
    if (data.arrays.empty()) return file.print(data.file);
    Node map = job::make_node(Node::Kind::map);
    for (const readers::NamedArray& array : data.arrays) {
      map.children.emplace_back(job::file_name().print(array.file)).key = array.name;
    }
    return map;
  };
  return {.key = "data", .read = read, .print = print, .fields = {}};
}

}  // namespace

std::vector<Field> FitJob::keys() {
  return {required(data_field(data)),
          field("columns", data.columns, column_names()),
          field("layout", data.layout, table_layout()),
          field("missing", data.missing, job::one_or_more(any_word())),
          field("encoding", data.encoding, if_given(encoding_name())),
          required(field("formula", options.formula, job::formula_text())),
          field("y", options.y, job::one_or_more(job::formula_text())),
          field("sigma", options.sigma, job::one_or_more(job::formula_text())),
          field("weights", options.weights, job::formula_if_any()),
          field("where", options.where, job::formula_if_any()),
          field("by", data.by, column_names()),
          field("axis", data.axis, if_given(axis_number())),
          field("mask", data.mask, if_given(job::file_name())),
          field("loss", options.loss, job::choice(kFitLosses)),
          field("knee", options.knee, if_given(job::positive())),
          required(field("parameters", options.parameters, job::curve_parameter_list())),
          field("shared", options.shared, job::one_or_more(job::formula_text())),
          field("constraints", options.constraints, job::one_or_more(job::formula_text())),
          field("tolerance", options.tolerance, if_given(job::number(0))),
          field("derived", options.derived, derived_values()),
          field("log_jacobian", options.log_jacobian, job::formula_if_any()),
          field("time", options.time, job::formula_if_any()),
          field("experiments", options.experiments, job::formula_if_any()),
          field("doses", options.doses, dose_list()),
          field("resets", options.resets, derived_values()),
          job::ode_keys(options.ode)};
}

void FitJob::check_keys(const Node& section) {
  for (const char* name : {"time", "experiments", "doses", "resets", "ode"}) {
    const Node* const key = section.find(name);
    if (key == nullptr || key->kind == Node::Kind::empty) continue;
    if (formula::states_of(options.formula).names.empty()) {
      key->refuse("this goes with differential equations, as in x' = -k*x");
    }
  }
  if (options.knee && options.loss != FitLoss::huber) {
    section.find("knee")->refuse("this goes with loss: huber");
  }
  if (options.weights && !options.sigma.empty()) {
    section.find("weights")->refuse("give either sigma or weights");
  }
  if (options.sigma.size() > 1 && options.sigma.size() != options.y.size()) {
    section.find("sigma")->refuse("expected one for all of y, or one for each");
  }
  if (data.mask && !data.axis) {
    section.find("mask")->refuse("this goes with axis, the axis that each curve lies along");
  }
  if (data.axis && (!data.by.empty() || data.layout != readers::TableLayout::points)) {
    section.find("axis")->refuse("the other axes count the curves; leave by and layout out");
  }
  if (!data.file && !data.columns.empty()) {
    section.find("columns")->refuse("this names the columns of one file; leave it out");
  }
  // Without this check, a stack of images would be fitted to its own index `y`.
  const auto is_default_y = [](const readers::NamedArray& array) {
    return lowercase(array.name) == "value" || lowercase(array.name) == "y";
  };
  if (options.y.empty() && !data.arrays.empty() && data.layout == readers::TableLayout::points &&
      std::ranges::none_of(data.arrays, is_default_y)) {
    section.refuse("the key 'y' is missing: it names the array to fit");
  }
}

}  // namespace swarmfit::fit
