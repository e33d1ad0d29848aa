// The keys at the top of a job, and those below `swarm` and `stop`.
#include "job/settings_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace swarmfit::job {
namespace {

constexpr int kMostThreads = 1024;
constexpr double kLargestInertia = 2;
constexpr double kLargestPull = 100;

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

Node print_device(Device device) { return make_node(Node::Kind::text, to_string(device)); }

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

}  // namespace

Field swarm_section(SwarmSettings& swarm) {
  const Format<Inertia> inertia{.read = read_inertia, .print = print_inertia};
  // A vector would copy its braced list, which takes a twentieth of the least solve.
  auto fields =
      std::to_array({field("strategy", swarm.strategy, choice<Strategy>()),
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
  return section("swarm", {std::move_iterator(fields.begin()), std::move_iterator(fields.end())});
}

Field stop_section(StopSettings& stop) {
  // YAML 1.1 programs rewrite `off` as `false`.
  const Format<int> stall = named("off", kStallOff, or_word("false", kStallOff, count(1)));
  return section("stop", {field("stall", stop.stall, or_auto(stall)),
                          field("target", stop.target, if_given(number())),
                          field("evaluations", stop.evaluations, if_given(count<std::int64_t>(1))),
                          field("seconds", stop.seconds, if_given(positive()))});
}

std::vector<Field> top_fields(Settings& settings) {
  return {field("seed", settings.seed, count<std::uint64_t>(0)),
          field("device", settings.device, {read_device, print_device}),
          field("threads", settings.threads, or_auto(count(1, kMostThreads))),
          field("precision", settings.precision, choice<Precision>()),
          field("polish", settings.polish, or_auto(boolean()))};
}

void check_swarm(const SwarmSettings& swarm, const Node& root) {
  if (!constricts(swarm.rule.value_or(Rule::inertia))) return;
  if (swarm.inertia) {
    root.find("swarm.inertia")
        ->refuse("the " + to_string(swarm.rule.value()) +
                 " rule sets its own inertia; leave it out");
  }
  const double pull =
      swarm.cognitive.value_or(kConstrictionPull) + swarm.social.value_or(kConstrictionPull);
  if (pull <= 4) {
    root.find("swarm.rule")
        ->refuse(fmt::format("needs cognitive + social above 4, but they add up to {}", pull));
  }
}

}  // namespace swarmfit::job
