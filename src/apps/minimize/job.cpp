// The keys below `minimize` and `maximize`, and the way from them to a solver.
#include "apps/minimize/job.hpp"

#include "apps/minimize/each/keys.hpp"
#include "apps/minimize/each/solver.hpp"
#include "apps/minimize/formula_objective.hpp"
#include "apps/minimize/front/keys.hpp"
#include "apps/minimize/front/solver.hpp"
#include "apps/minimize/solver.hpp"
#include "apps/minimize/test_function.hpp"
#include "job/formula_keys.hpp"

namespace swarmfit::minimization {
namespace {

constexpr auto kTestFunctions =
    std::to_array<job::Word<ObjectiveKind>>({{"sphere", ObjectiveKind::sphere},
                                             {"rastrigin", ObjectiveKind::rastrigin},
                                             {"rosenbrock", ObjectiveKind::rosenbrock},
                                             {"ackley", ObjectiveKind::ackley},
                                             {"griewank", ObjectiveKind::griewank}});

job::Format<ObjectiveKind> function_name() {
  const auto read = [](const job::Node& node) {
    if (node.text.find_first_of("+*/^(") != std::string::npos) {
      node.refuse("this key names a built-in function; write a formula under the key 'formula'");
    }
    return job::choice(kTestFunctions).read(node);
  };
  return {.read = read, .print = job::choice(kTestFunctions).print};
}

}  // namespace

std::string_view MinimizeJob::example() const {
  return problem.maximize ? "" :
#include "embedded/configs/minimize.yaml.inc"
      ;
}

std::vector<job::Field> MinimizeJob::keys() {
  std::vector<job::Field> fields;
  if (may_be_formula_) {
    fields = {front::formula_key(problem),
              field("data", data_, job::named_data()),
              field("each", each_, each::table_input()),
              field("parameters", problem.parameters, job::parameter_list()),
              field("constraints", problem.constraints, one_or_more(job::formula_text())),
              field("tolerance", problem.tolerance, job::tolerance()),
              job::ode_keys(problem.ode)};
    front::add_keys(problem, fields);
  }
  if (may_be_function_) {
    fields.push_back(field("function", function, function_name()));
    fields.push_back(field("dimensions", dimensions, job::count(1)));
  }
  return fields;
}

void MinimizeJob::check_keys(const job::Node& section) {
  may_be_function_ = section.find("function") != nullptr;
  may_be_formula_ = !may_be_function_;
  if (may_be_function_) {
    for (const job::Node& key : section.children) {
      if (key.key == "function" || key.key == "dimensions") continue;
      key.refuse("a built-in function takes only dimensions; give either function or formula");
    }
    if (function == ObjectiveKind::rosenbrock && dimensions < 2) {
      section.find("dimensions")->refuse("rosenbrock needs at least 2");
    }
    return;
  }
  front::check_keys(section, problem);
  if (section.find("formula") == nullptr && !problem.has_front()) {
    section.refuse(
        "the key 'formula' is missing, or 'function' for a built-in one, or a program after --");
  }
  if (const job::Node* stray = section.find("dimensions")) {
    stray->refuse("this goes with function; a formula's vector is {min, max, size}");
  }
  if (section.find("parameters") == nullptr) section.refuse("the key 'parameters' is missing");
}

// These are under `minimize` for a maximum too. The identity of a maximum thus lists all its keys,
// as it does in released checkpoints.
std::unique_ptr<job::JobKind> MinimizeJob::defaults() const {
  return std::make_unique<MinimizeJob>(/*maximize=*/false);
}

std::vector<std::filesystem::path> MinimizeJob::files() const {
  std::vector<std::filesystem::path> paths = data_.files();
  std::ranges::copy(each_.files(), std::back_inserter(paths));
  return paths;
}

std::vector<job::JobIdentity::Input> MinimizeJob::memory_inputs() const {
  std::vector<job::JobIdentity::Input> inputs = data_.memory_inputs();
  for (const each::ColumnInput& column : each_.columns) {
    if (column.array) inputs.push_back(job::array_input(column.name, *column.array));
  }
  return inputs;
}

std::size_t MinimizeJob::check_inputs(Settings& settings, const formats::Warn& warn) {
  if (!each_.is_given()) return JobKind::check_inputs(settings, warn);
  problem.data = data_.load();
  return each::count_bad_rows(problem, each_, settings, warn);
}

std::unique_ptr<search::Solver> MinimizeJob::open(const Settings& settings,
                                                  const formats::Warn& warn,
                                                  report::RunReport* report) {
  problem.data = data_.load();
  if (problem.has_front()) return front::make_solver(problem, settings, report);
  if (each_.is_given()) return each::make_table_solver(problem, each_, settings, warn, report);
  return may_be_formula_ ? make_formula_solver(problem, settings)
                         : make_function_solver(function, dimensions, problem.maximize, settings);
}

job::BenchSubject MinimizeJob::bench_subject(const formats::Warn& /*warn*/) {
  if (each_.is_given())
    throw InputError(each_.origin +
                     ": a table of problems cannot be benchmarked; time `swarmfit run`");
  if (problem.has_front()) throw InputError("a front cannot be benchmarked; time `swarmfit run`");
  const auto make = [copy = *this](const Settings& settings, std::size_t /*rows*/) mutable {
    return copy.open(settings, {}, nullptr);
  };
  return {.make_solver = make, .sign = problem.maximize ? -1.0 : 1.0};
}

}  // namespace swarmfit::minimization
