// The keys of a job, and the rules that hold between them.
#include "swarmfit/io/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "swarmfit/core/error.hpp"
#include "swarmfit/io/job_fields.hpp"
#include "swarmfit/io/job_model.hpp"
#include "swarmfit/core/text.hpp"

namespace swarmfit {
namespace {

constexpr int kMostThreads = 1024;
constexpr double kLargestInertia = 2;
constexpr double kLargestPull = 100;
constexpr std::array<std::string_view, 3> kProblems{"pose", "minimize", "maximize"};

Device read_device(const Node& node) {
  constexpr std::string_view kNumbered = "cuda:";
  if (!lowercase(node.text).starts_with(kNumbered))
    return {.kind = choice<DeviceKind>().read(node)};
  const std::string digits = node.text.substr(kNumbered.size());
  if (digits.empty() || digits.size() > 3 || !std::ranges::all_of(digits, is_digit)) {
    node.refuse("expected a GPU's number from 0 to 999, as in cuda:0");
  }
  return {.kind = DeviceKind::cuda, .index = std::stoi(digits)};
}

Format<Device> device() {
  return {.read = read_device,
          .print = [](Device value) { return make_node(Node::Kind::text, to_string(value)); }};
}

Format<double> inertia_weight() { return number(-kLargestInertia, kLargestInertia); }

std::vector<Field> inertia_fields(Inertia& inertia) {
  return {required(field("from", inertia.from, inertia_weight())),
          required(field("to", inertia.to, inertia_weight())),
          field("drop_after", inertia.drop_after, if_given(count(0)))};
}

Inertia read_inertia(const Node& node) {
  Inertia inertia;
  if (node.kind == Node::Kind::text) {
    inertia.from = inertia.to = inertia_weight().read(node);
  } else {
    read_fields(node, inertia_fields(inertia));
  }
  return inertia;
}

Node print_inertia(Inertia inertia) {
  const bool constant = inertia.from == inertia.to && !inertia.drop_after;
  return constant ? inertia_weight().print(inertia.from) : print_fields(inertia_fields(inertia));
}

Field swarm_section(SwarmSettings& swarm) {
  const Format<Inertia> inertia{.read = read_inertia, .print = print_inertia};
  return section("swarm", {field("strategy", swarm.strategy, choice<Strategy>()),
                           field("particles", swarm.particles, or_auto(count(1))),
                           field("iterations", swarm.iterations, or_auto(count(1))),
                           field("restarts", swarm.restarts, or_auto(count(0))),
                           field("rule", swarm.rule, or_auto(choice<Rule>())),
                           field("inertia", swarm.inertia, or_auto(inertia)),
                           field("cognitive", swarm.cognitive, or_auto(number(0, kLargestPull))),
                           field("social", swarm.social, or_auto(number(0, kLargestPull))),
                           field("max_velocity", swarm.max_velocity, or_auto(positive())),
                           field("topology", swarm.topology, or_auto(choice<Topology>())),
                           field("boundary", swarm.boundary, or_auto(choice<Boundary>()))});
}

Field stop_section(StopSettings& stop) {
  // YAML 1.1 programs rewrite `off` as `false`.
  const Format<int> stall = named("off", kStallOff, or_word("false", kStallOff, count(1)));
  return section("stop", {field("stall", stop.stall, or_auto(stall)),
                          field("target", stop.target, if_given(number())),
                          field("evaluations", stop.evaluations, if_given(count<std::int64_t>(1))),
                          field("seconds", stop.seconds, if_given(positive()))});
}

std::vector<Field> settings_fields(Settings& settings) {
  return {field("seed", settings.seed, count<std::uint64_t>(0)),
          field("device", settings.device, device()),
          field("threads", settings.threads, or_auto(count(1, kMostThreads))),
          field("precision", settings.precision, choice<Precision>()),
          field("polish", settings.polish, or_auto(boolean())),
          swarm_section(settings.swarm),
          stop_section(settings.stop)};
}

Format<Range> positive_range(std::string_view cause) {
  return such_that(range(), [](Range bounds) { return bounds.min > 0; }, cause);
}

Field camera_section(PoseJob& pose) {
  Camera& camera = pose.options.camera;
  const auto focal = such_that(
      positive_range("a focal length must be above 0"),
      [](Range bounds) { return bounds.max >= kShortestFocalPx; },
      "this looks like millimetres; in pixels it is focal length * image width / sensor width");
  const auto field_of_view = such_that(
      positive(), [](double degrees) { return degrees < 180; }, "expected an angle below 180");
  const auto side = named("auto", 0.0, positive());
  return section(
      "camera",
      {field("file", pose.camera_file, if_given(file_name())), field("width", camera.width, side),
       field("height", camera.height, side), field("focal_px", camera.focal_px, or_auto(focal)),
       field("hfov_deg", camera.hfov_deg, if_given(field_of_view)),
       field("cx", camera.cx, or_auto(number())), field("cy", camera.cy, or_auto(number()))});
}

Field bounds_section(PoseOptions& options) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < kPoseBoundNames.size(); ++i) {
    const auto format = kPoseBoundNames[i] == "tz_mm"
                            ? positive_range("must be above 0, in front of the camera")
                            : range();
    fields.push_back(field(kPoseBoundNames[i], options.bounds[i], if_given(format)));
  }
  return section("bounds", std::move(fields));
}

Field pose_section(PoseJob& pose) {
  PoseOptions& options = pose.options;
  const auto shape = or_word("all", std::optional<int>(), or_auto(count(0)));
  return section(
      "pose",
      {required(field("landmarks", pose.landmarks, or_empty("example", file_name()))),
       field("format", pose.format, choice<LandmarkFormat>()), model_field(pose),
       camera_section(pose), field("search", options.search, choice<PoseSearch>()),
       field("shape", options.shape, shape),
       field("noise_px", options.noise_px, or_auto(positive())),
       field("shape_prior", options.shape_prior, boolean()),
       field("loss", options.loss, choice<Loss>()),
       field("normalized", options.normalized, boolean()),
       field("mirrored", options.mirrored, boolean()), field("track", options.track, boolean()),
       field("angles", options.angles, choice<AngleConvention>()), bounds_section(options)});
}

Field function_section(std::string_view key, FunctionJob& job) {
  return section(key, {required(field("function", job.function, choice<ObjectiveKind>())),
                       field("dimensions", job.dimensions, count(1))});
}

// Keys that this version knows of but cannot act on.
void screen_unsupported(const Node& root) {
  for (const char* key : {"fit", "minimize.formula", "minimize.parameters", "minimize.constraints",
                          "maximize.formula", "maximize.parameters", "maximize.constraints"}) {
    if (const Node* node = root.find(key)) node->refuse("not supported in this version");
  }
}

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

void check(const SwarmSettings& swarm, const Node& root) {
  if (swarm.rule != Rule::constriction) return;
  if (swarm.inertia) {
    root.find("swarm.inertia")->refuse("the constriction rule sets its own inertia; leave it out");
  }
  const double pull =
      swarm.cognitive.value_or(kConstrictionPull) + swarm.social.value_or(kConstrictionPull);
  if (pull <= 4) {
    root.find("swarm.rule")
        ->refuse(fmt::format("needs cognitive + social above 4, but they add up to {}", pull));
  }
}

void check(const PoseJob& pose, const Node& section) {
  const Camera& camera = pose.options.camera;
  if (camera.focal_px && camera.hfov_deg) {
    section.find("camera.hfov_deg")->refuse("give either focal_px or hfov_deg, not both");
  }
  if (pose.camera_file && (camera.focal_px || camera.hfov_deg || camera.cx || camera.cy)) {
    section.find("camera.file")->refuse("this sets focal_px, hfov_deg, cx and cy; leave them out");
  }
  if ((camera.width == 0) != (camera.height == 0)) {
    section.find("camera")->refuse("give both width and height");
  }
}

void check(const FunctionJob& job, const Node& section) {
  if (job.function == ObjectiveKind::rosenbrock && job.dimensions < 2) {
    section.find("dimensions")->refuse("rosenbrock needs at least 2");
  }
}

Job job_from_tree(Node root, const std::vector<Override>& overrides) {
  for (const Override& change : overrides) apply(change, root);
  screen_unsupported(root);

  Job job;
  PoseJob pose;
  FunctionJob function;
  std::vector<Field> fields = settings_fields(job.settings);
  fields.push_back(pose_section(pose));
  fields.push_back(function_section("minimize", function));
  fields.push_back(function_section("maximize", function));
  read_fields(root, fields);

  const Node& problem = only_problem(root);
  function.maximize = problem.key == "maximize";
  job.problem = function;
  if (problem.key == "pose") job.problem = std::move(pose);
  check(job.settings.swarm, root);
  std::visit([&](const auto& chosen) { check(chosen, problem); }, job.problem);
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

Job read_job(const std::filesystem::path& file, const std::vector<Override>& overrides) {
  Job job = job_from_tree(read_tree(file), overrides);
  job.file = file;
  return job;
}

Job make_job(const std::vector<Override>& overrides) {
  Node root = make_node(Node::Kind::map);
  root.origin = "the command line";
  return job_from_tree(std::move(root), overrides);
}

Node job_to_tree(Job job) {
  std::vector<Field> fields = settings_fields(job.settings);
  if (auto* pose = std::get_if<PoseJob>(&job.problem)) {
    // Resolving derives the one from the other, and a job may not hold both.
    if (pose->options.camera.focal_px) pose->options.camera.hfov_deg.reset();
    fields.push_back(pose_section(*pose));
  } else {
    auto& function = std::get<FunctionJob>(job.problem);
    fields.push_back(function_section(function.maximize ? "maximize" : "minimize", function));
  }
  return print_fields(fields);
}

std::string job_to_yaml(const Job& job) { return to_yaml(job_to_tree(job)); }

std::vector<std::filesystem::path> input_files(const Job& job) {
  std::vector<std::filesystem::path> files;
  if (!job.file.empty()) files.push_back(job.file);
  if (const auto* pose = std::get_if<PoseJob>(&job.problem)) {
    if (pose->landmarks)
      std::ranges::move(landmark_files(*pose->landmarks), std::back_inserter(files));
    if (pose->model) files.push_back(*pose->model);
    if (pose->camera_file) files.push_back(*pose->camera_file);
    const std::optional<LandmarkList>& list = pose->model_options.landmarks;
    if (list && std::holds_alternative<std::filesystem::path>(*list)) {
      files.push_back(std::get<std::filesystem::path>(*list));
    }
  }
  return files;
}

}  // namespace swarmfit
