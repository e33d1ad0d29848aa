// A benchmark's results as JSON.
#include <nlohmann/json.hpp>

#include "bench/benchmark.hpp"
#include "job/words.hpp"

namespace swarmfit::bench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(double number) { return number; }

Json json_of(const Extent& extent) {
  return {
      {"rows", extent.rows}, {"particles", extent.particles}, {"iterations", extent.iterations}};
}

Json json_of(const Measurement& run) {
  return {{"total_ms", run.timing.total_ms},
          {"setup_ms", run.timing.setup_ms},
          {"upload_ms", run.timing.upload_ms},
          {"search_ms", run.timing.search_ms},
          {"polish_ms", run.timing.polish_ms},
          {"download_ms", run.timing.download_ms},
          {"per_iteration_us", run.timing.per_iteration_us},
          {"total_range_ms", {run.total_ms.least, run.total_ms.most}},
          {"search_range_ms", {run.search_ms.least, run.search_ms.most}},
          {"rows_per_second", 1e3 * static_cast<double>(run.whole.rows) / run.timing.total_ms},
          {"iterations", run.iterations},
          {"median_cost", run.cost},
          {"scaled", run.scaled()},
          {"share", run.share()},
          {"whole", json_of(run.whole)},
          {"ran", json_of(run.ran)}};
}

template <class T>
Json json_of(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

Json json_of(const Findings& findings, const Contender& contender) {
  const auto compared = [&](const Measurement& run, Contest contest) {
    Json json = json_of(run);
    json["over_reference"] = json_of(findings.speed_up(contender, contest, "reference"));
    json["over_cpu"] = json_of(findings.speed_up(contender, contest, "cpu"));
    if (contest == Contest::same_quality) json["reached"] = run.reached;
    return json;
  };
  const Throughput swarm = findings.throughput(contender);
  const std::optional<Measurement>& race = contender.same_quality;
  Json json{
      {"name", contender.name},
      {"device", contender.warm.device},
      {"check", {{"step_error", contender.step_error}, {"median_cost", contender.checked_cost}}},
      {"startup_ms", contender.startup_ms()},
      {"cold", json_of(contender.cold)},
      {"warm", compared(contender.warm, Contest::job)},
      {"equal_work", compared(contender.equal_work, Contest::equal_work)},
      {"same_quality", race ? compared(*race, Contest::same_quality) : Json()},
      {"limits",
       {{"add_bytes_per_second", contender.limits.add_bytes_per_second},
        {"copy_bytes_per_second", contender.limits.copy_bytes_per_second},
        {"operations_per_second", contender.limits.operations_per_second}}},
      {"throughput",
       {{"bytes_per_second", swarm.bytes_per_second},
        {"bandwidth_share", swarm.bandwidth_share},
        {"estimated_operations_per_second", swarm.operations_per_second},
        {"estimated_arithmetic_share", swarm.arithmetic_share}}},
      {"cycles", nullptr}};
  if (const auto& cycles = contender.cycles) {
    json["cycles"] = {{"move", cycles->move_cycles},
                      {"evaluate", cycles->evaluate_cycles},
                      {"reduce", cycles->reduce_cycles}};
  }
  return json;
}

Json json_of(const Sweep& sweep, bool is_batch) {
  if (sweep.points.empty()) return nullptr;
  Json points = Json::array();
  for (const SweepPoint& point : sweep.points) {
    points.push_back({{"size", point.size},
                      {"auto", job::to_string(point.automatic)},
                      {"cpu", json_of(point.cpu)},
                      {"gpu", json_of(point.gpu)}});
  }
  return {{"unit", is_batch ? "rows" : "particles"},
          {"gpu", sweep.gpu.empty() ? Json() : Json(sweep.gpu)},
          {"gpu_wins_from", json_of(sweep.crossover(true))},
          {"warm_gpu_wins_from", json_of(sweep.crossover(false))},
          {"points", points}};
}

}  // namespace

std::string to_json(const Findings& findings, const std::string& version) {
  Json devices = Json::array();
  for (const Contender& each : findings.contenders) devices.push_back(json_of(findings, each));
  Json failures = Json::array();
  for (const Failure& failure : findings.failures) {
    failures.push_back({{"name", failure.name}, {"reason", failure.reason}});
  }
  const Json json{{"rows", findings.rows},
                  {"repeats", findings.options.repeats},
                  {"seconds", findings.options.seconds},
                  {"interrupted", findings.interrupted},
                  {"cost_limit", findings.contenders.empty() ? Json() : Json(findings.cost_limit)},
                  {"target", json_of(findings.target)},
                  {"devices", devices},
                  {"failures", failures},
                  {"sweep", json_of(findings.sweep, findings.is_batch)},
                  {"job", Json::parse(job::job_to_json(findings.job))},
                  {"version", version}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace swarmfit::bench
