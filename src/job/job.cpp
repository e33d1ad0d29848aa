// Puts a job together from its sections.
#include "job/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>

#include "base/text.hpp"
#include "job/sections.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {
namespace {

constexpr std::array<std::string_view, 4> kProblems{"pose", "minimize", "maximize", "fit"};

const Node& only_problem(const Node& root) {
  const Node* problem = nullptr;
  for (const Node& node : root.children) {
    if (std::ranges::find(kProblems, node.key) == kProblems.end()) continue;
    if (problem != nullptr) {
      node.refuse(fmt::format("a job has one problem, and {} is already given at {}", problem->key,
                              problem->origin));
    }
    problem = &node;
  }
  if (problem == nullptr) {
    root.refuse(fmt::format("the job needs one of: {}", fmt::join(kProblems, ", ")));
  }
  return *problem;
}

// Binding a section takes longer than a small solve. So only those are bound that a job has, unless
// it has an unknown key, which may belong in any of them.
class Sections {
 public:
  Sections(const Node& root, Settings& settings) : root_(root), fields_(top_fields(settings)) {
    wants_all_ = std::ranges::any_of(root.children, [&](const Node& node) {
      return node.key != "swarm" && node.key != "stop" &&
             std::ranges::count(kProblems, node.key) == 0 &&
             std::ranges::count(fields_, node.key, &Field::key) == 0;
    });
    add("swarm", [&] { return swarm_section(settings.swarm); });
    add("stop", [&] { return stop_section(settings.stop); });
  }

  void add(std::string_view key, const std::function<Field()>& bind) {
    if (wants_all_ || root_.find(key) != nullptr) fields_.push_back(bind());
  }
  void read() const { read_fields(root_, fields_); }

 private:
  const Node& root_;
  std::vector<Field> fields_;
  bool wants_all_;
};

Job job_from_tree(Node root, const std::vector<Override>& overrides) {
  for (const Override& change : overrides) apply(change, root);

  Job job;
  PoseJob pose;
  FunctionJob function;
  formula::FormulaProblem formula;
  FitJob fit;
  Sections sections(root, job.settings);
  sections.add("pose", [&] { return pose_section(pose); });
  for (const std::string_view key : {"minimize", "maximize"}) {
    sections.add(key, [&] {
      std::vector<Field> either = formula_fields(formula);
      std::ranges::move(function_fields(function), std::back_inserter(either));
      return section(key, std::move(either));
    });
  }
  sections.add("fit", [&] { return fit_section(fit); });
  sections.read();

  const Node& problem = only_problem(root);
  check_swarm(job.settings.swarm, root);
  function.maximize = formula.maximize = problem.key == "maximize";
  if (problem.key == "pose") {
    check_pose(pose, problem);
    job.problem = std::move(pose);
  } else if (problem.key == "fit") {
    check_fit(fit, problem);
    job.problem = std::move(fit);
  } else if (problem.find("function") != nullptr) {
    check_function(function, problem);
    job.problem = function;
  } else {
    check_formula(problem);
    job.problem = std::move(formula);
  }
  return job;
}

std::string_view direction_key(bool maximize) { return maximize ? "maximize" : "minimize"; }

}  // namespace

Override parse_assignment(std::string_view assignment) {
  const std::string origin = "--set " + excerpt(assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(origin + ": expected KEY=VALUE, as in swarm.particles=64");
  }
  return {.key = std::string(trim(assignment.substr(0, equals))),
          .value = std::string(assignment.substr(equals + 1)),
          .origin = origin};
}

Job read_job(const std::filesystem::path& file, const std::vector<Override>& overrides) {
  Job job = job_from_tree(read_tree(file), overrides);
  job.file = file;
  return job;
}

Job make_job(const std::vector<Override>& overrides, std::string origin) {
  Node root = make_node(Node::Kind::map);
  root.origin = std::move(origin);
  return job_from_tree(std::move(root), overrides);
}

Settings make_settings(const std::vector<Override>& overrides) {
  Node root = make_node(Node::Kind::map);
  for (const Override& change : overrides) apply(change, root);
  Settings settings;
  Sections(root, settings).read();
  check_swarm(settings.swarm, root);
  return settings;
}

Node job_to_tree(Job job) {
  std::vector<Field> fields = top_fields(job.settings);
  fields.push_back(swarm_section(job.settings.swarm));
  fields.push_back(stop_section(job.settings.stop));
  if (auto* pose = std::get_if<PoseJob>(&job.problem)) {
    // Resolving derives the one from the other, and a job may not hold both.
    if (pose->options.camera.focal_px) pose->options.camera.hfov_deg.reset();
    fields.push_back(pose_section(*pose));
  } else if (auto* function = std::get_if<FunctionJob>(&job.problem)) {
    fields.push_back(section(direction_key(function->maximize), function_fields(*function)));
  } else if (auto* formula = std::get_if<formula::FormulaProblem>(&job.problem)) {
    fields.push_back(section(direction_key(formula->maximize), formula_fields(*formula)));
  } else if (auto* fit = std::get_if<FitJob>(&job.problem)) {
    fields.push_back(fit_section(*fit));
  }
  return print_fields(fields);
}

std::string job_to_yaml(const Job& job) { return to_yaml(job_to_tree(job)); }

std::vector<std::filesystem::path> input_files(const Job& job) {
  std::vector<std::filesystem::path> files;
  if (!job.file.empty()) files.push_back(job.file);
  if (const auto* pose = std::get_if<PoseJob>(&job.problem)) {
    if (pose->landmarks && !pose->array)
      std::ranges::move(pose::readers::landmark_files(*pose->landmarks), std::back_inserter(files));
    if (pose->model) files.push_back(*pose->model);
    if (pose->camera_file) files.push_back(*pose->camera_file);
    const std::optional<pose::readers::LandmarkList>& list = pose->model_options.landmarks;
    if (list && std::holds_alternative<std::filesystem::path>(*list)) {
      files.push_back(std::get<std::filesystem::path>(*list));
    }
  } else if (const auto* fit = std::get_if<FitJob>(&job.problem)) {
    if (fit->data.file) files.push_back(*fit->data.file);
    for (const fit::readers::NamedArray& named : fit->data.arrays) {
      if (!named.array) files.push_back(named.file);
    }
  }
  return files;
}

}  // namespace swarmfit::job
