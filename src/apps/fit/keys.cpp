// The keys below `fit`.
#include <algorithm>
#include <set>

#include "apps/fit/job.hpp"
#include "base/text.hpp"
#include "formats/encoding.hpp"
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
          field("y", options.y, job::formula_if_any()),
          field("sigma", options.sigma, job::formula_if_any()),
          field("by", data.by, column_names()),
          field("loss", options.loss, job::choice(kFitLosses)),
          field("knee", options.knee, if_given(job::positive())),
          required(field("parameters", options.parameters, job::parameter_list()))};
}

void FitJob::check_keys(const Node& section) {
  if (options.knee && options.loss != FitLoss::huber) {
    section.find("knee")->refuse("this goes with loss: huber");
  }
  if (!data.file && !data.columns.empty()) {
    section.find("columns")->refuse("this names the columns of one file; leave it out");
  }
  // Without this check, a stack of images would be fitted to its own index `y`.
  const auto is_default_y = [](const readers::NamedArray& array) {
    return lowercase(array.name) == "value" || lowercase(array.name) == "y";
  };
  if (!options.y && !data.arrays.empty() && data.layout == readers::TableLayout::points &&
      std::ranges::none_of(data.arrays, is_default_y)) {
    section.refuse("the key 'y' is missing: it names the array to fit");
  }
}

}  // namespace swarmfit::fit
