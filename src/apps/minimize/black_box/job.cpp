#include "apps/minimize/black_box/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "apps/minimize/black_box/solver.hpp"
#include "apps/minimize/front/keys.hpp"
#include "apps/minimize/gpu_functor.hpp"
#include "checkpoint/record_file.hpp"
#include "formula/tokens.hpp"
#include "job/formula_keys.hpp"

namespace swarmfit::black_box {
namespace {

using job::Node;

constexpr auto kOnError =
    std::to_array<job::Word<OnError>>({{"raise", OnError::raise}, {"skip", OnError::skip}});
// They say how the calls are made, and not what is solved.
constexpr std::array<std::string_view, 5> kKeysOfCalls{"timeout", "on_error", "batch",
                                                       "asynchronous", "earlier"};
constexpr std::uint64_t kLargestBatch = 100'000;
constexpr std::uint64_t kLongestOutput = 100'000;

// A list of names, or names with their sizes.
job::Format<std::vector<OutputShape>> output_list() {
  const auto read = [](const Node& node) {
    std::vector<OutputShape> shapes;
    const bool has_sizes = node.kind == Node::Kind::map;
    for (const Node& item :
         node.kind == Node::Kind::text ? std::span(&node, 1) : std::span(node.children)) {
      const std::string& name = has_sizes ? item.key : item.text;
      if (!formula::is_plain_name(name)) item.refuse(formula::kNameRule);
      if (std::ranges::count(shapes, name, &OutputShape::name) > 0)
        item.refuse("it is listed twice");
      const std::size_t size = has_sizes ? job::read_count(item, 1, kLongestOutput) : 1;
      shapes.push_back({name, size, size > 1});
    }
    return shapes;
  };
  const auto print = [](const std::vector<OutputShape>& shapes) {
    const bool has_sizes = std::ranges::any_of(shapes, &OutputShape::is_vector);
    Node node = job::make_node(has_sizes ? Node::Kind::map : Node::Kind::list);
    for (const OutputShape& shape : shapes) {
      node.children.push_back(has_sizes ? job::count<std::size_t>(1).print(shape.size)
                                        : job::make_node(Node::Kind::text, shape.name));
      if (has_sizes) node.children.back().key = shape.name;
    }
    return shapes.empty() ? Node() : node;
  };
  return {read, print};
}

template <class Value>
job::Format<Value> unless_empty(job::Format<Value> format, bool (*is_empty)(const Value&)) {
  format.print = [=, print = format.print](const Value& value) {
    return is_empty(value) ? Node() : print(value);
  };
  return format;
}

}  // namespace

bool BlackBoxJob::is_meant_by(const Node& section) {
  const auto has = [&](std::string_view key) { return section.find(key) != nullptr; };
  return has("outputs") || has("noisy") || std::ranges::any_of(kKeysOfCalls, has);
}

std::vector<job::Field> BlackBoxJob::keys() {
  formula::FormulaProblem& problem = stated_.problem;
  const auto file = unless_empty<std::filesystem::path>(
      job::file_name(), [](const std::filesystem::path& path) { return path.empty(); });
  const auto parameters = unless_empty<std::vector<formula::Parameter>>(
      job::black_box_parameter_list(), [](const auto& list) { return list.empty(); });
  std::vector<job::Field> fields{
      front::formula_key(problem),
      field("outputs", stated_.outputs, output_list()),
      field("data", data_, job::named_data()),
      field("parameters", problem.parameters, parameters),
      field("constraints", problem.constraints, one_or_more(job::formula_text())),
      field("tolerance", problem.tolerance, job::tolerance()),
      field("noisy", stated_.is_noisy, job::boolean()),
      field("timeout", stated_.timeout, if_given(job::positive())),
      field("on_error", stated_.on_error, if_given(job::choice(kOnError))),
      field("batch", stated_.batch, or_auto(job::count(1, kLargestBatch))),
      field("asynchronous", stated_.is_asynchronous, job::boolean()),
      field("earlier", stated_.earlier, file)};
  front::add_keys(problem, fields);
  return fields;
}

void BlackBoxJob::check_keys(const Node& section) {
  front::check_keys(section, stated_.problem);
  if (stated_.is_noisy && stated_.problem.has_front()) {
    section.find("noisy")->refuse("a front takes each call as it is; average within the black box");
  }
  const Node* const parameters = section.find("parameters");
  if (stated_.box.bounds && parameters != nullptr) {
    parameters->refuse("give either a list of bounds, or parameters");
  }
  if (!stated_.box.bounds && parameters == nullptr)
    section.refuse("the key 'parameters' is missing");
  for (const OutputShape& output : stated_.outputs) {
    if (parameters == nullptr || parameters->find(output.name) == nullptr) continue;
    section.find("outputs")->refuse(fmt::format("{} is a parameter's name", output.name));
  }
  if (stated_.outputs.size() > 1 && !stated_.has_formula() &&
      std::ranges::count(stated_.outputs, "cost", &OutputShape::name) == 0) {
    section.refuse("the key 'formula' is missing; it says which of the outputs is the cost");
  }
  if (stated_.is_asynchronous && stated_.box.workers == 0) {
    section.find("asynchronous")->refuse("it needs a count of workers");
  }
}

bool BlackBoxJob::may_change(std::string_view key) const {
  if (key == "stop.evaluations" || key == "stop.seconds" || key == "stop.target") return true;
  return key.starts_with(name()) &&
         std::ranges::count(kKeysOfCalls, key.substr(key.find('.') + 1)) > 0;
}

std::vector<job::JobIdentity::Input> BlackBoxJob::memory_inputs() const {
  std::vector<job::JobIdentity::Input> inputs = data_.memory_inputs();
  if (!stated_.box.bounds) return inputs;
  // Checkpoints hold this checksum, so its order is fixed.
  const std::vector<Axis>& axes = *stated_.box.bounds;
  std::vector<double> values(axes.size());
  std::uint64_t sum = 0;
  for (const auto field : std::array<double Axis::*, 3>{&Axis::start, &Axis::upper, &Axis::lower}) {
    std::ranges::transform(axes, values.begin(), field);
    sum = checkpoint::checksum_of(values, sum);
  }
  inputs.push_back({stated_.problem.maximize ? "bounds of a maximum" : "bounds", sum});
  if (std::ranges::any_of(axes, &Axis::discrete)) {
    std::ranges::transform(axes, values.begin(), &Axis::discrete);
    inputs.push_back({"integrality", checkpoint::checksum_of(values, 0)});
  }
  return inputs;
}

Statement BlackBoxJob::statement() const {
  Statement stated = stated_;
  stated.problem.data = data_.load();
  stated.inputs = files();
  return stated;
}

std::unique_ptr<search::Solver> BlackBoxJob::open(const Settings& settings,
                                                  const formats::Warn& warn,
                                                  report::RunReport* report) {
  if (stated_.problem.has_front()) front::check_settings(settings);
  if (stated_.box.on_gpu) {
    if (auto solver = minimization::make_gpu_functor_solver(stated_, settings)) return solver;
  }
  return make_solver(statement(), settings, warn, report);
}

}  // namespace swarmfit::black_box
