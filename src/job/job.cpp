// Puts a job together from its sections, and prints it again.
#include "job/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "job/settings_keys.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {
namespace {

using Kinds = std::vector<std::unique_ptr<JobKind>>;

// Binding a section's keys takes longer than a small solve, so only the sections that a job has are
// bound. A job with an unknown key binds them all, to suggest where the key belongs.
void read_sections(const Node& root, Settings& settings, const Kinds& kinds) {
  std::vector<Field> fields = top_fields(settings);
  const bool has_unknown_key = std::ranges::any_of(root.children, [&](const Node& node) {
    return node.key != "swarm" && node.key != "stop" &&
           std::ranges::count(kinds, node.key, &JobKind::name) == 0 &&
           std::ranges::count(fields, node.key, &Field::key) == 0;
  });
  const auto wants = [&](std::string_view key) {
    return has_unknown_key || root.find(key) != nullptr;
  };
  if (wants("swarm")) fields.push_back(swarm_section(settings.swarm));
  if (wants("stop")) fields.push_back(stop_section(settings.stop));
  for (const auto& kind : kinds) {
    if (wants(kind->name())) fields.push_back(section(kind->name(), kind->keys()));
  }
  read_fields(root, fields);
}

Job job_from_tree(Node root, const std::vector<Override>& overrides,
                  const std::optional<BlackBox>& box) {
  for (const Override& change : overrides) apply(change, root);
  Job job;
  Kinds kinds = all_kinds(root, box);
  read_sections(root, job.settings, kinds);

  std::vector<std::string_view> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &JobKind::name);
  const Node* problem = nullptr;
  for (const Node& node : root.children) {
    const auto name = std::ranges::find(names, node.key);
    if (name == names.end()) continue;
    if (problem != nullptr) {
      node.refuse(fmt::format("a job has one problem, and {} is already given at {}", problem->key,
                              problem->origin));
    }
    problem = &node;
    job.kind = std::move(kinds[name - names.begin()]);
  }
  if (problem == nullptr)
    root.refuse(fmt::format("the job needs one of: {}", fmt::join(names, ", ")));
  if (box && problem->key != "minimize" && problem->key != "maximize") {
    problem->refuse("only minimize and maximize call a program or a function");
  }
  check_swarm(job.settings.swarm, root);
  job.kind->check_keys(*problem);
  return job;
}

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

Job read_job(const std::filesystem::path& file, const std::vector<Override>& overrides,
             const std::optional<BlackBox>& box) {
  Job job = job_from_tree(read_tree(file), overrides, box);
  job.file = file;
  return job;
}

Job make_job(const std::vector<Override>& overrides, std::string origin,
             const std::optional<BlackBox>& box) {
  Node root = make_node(Node::Kind::map);
  root.origin = std::move(origin);
  return job_from_tree(std::move(root), overrides, box);
}

std::unique_ptr<search::Solver> open_job(Job& job, const formats::Warn& warn,
                                         report::RunReport* report) {
  std::unique_ptr<search::Solver> solver = job.kind->open(job.settings, warn, report);
  job.settings = solver->settings();
  return solver;
}

Node job_to_tree(Job job) {
  std::vector<Field> fields = top_fields(job.settings);
  fields.push_back(swarm_section(job.settings.swarm));
  fields.push_back(stop_section(job.settings.stop));
  fields.push_back(section(job.kind->name(), job.kind->keys()));
  return print_fields(fields);
}

std::string job_to_yaml(const Job& job) { return to_yaml(job_to_tree(job)); }
std::string job_to_json(const Job& job) { return to_json(job_to_tree(job)); }

std::vector<std::filesystem::path> input_files(const Job& job) {
  std::vector<std::filesystem::path> files = job.kind->files();
  if (!job.file.empty()) files.insert(files.begin(), job.file);
  return files;
}

}  // namespace swarmfit::job
