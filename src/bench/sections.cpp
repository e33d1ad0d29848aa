// One function for each section of a benchmark's output.
#include "bench/sections.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bench/verify.hpp"
#include "job/words.hpp"

namespace swarmfit::bench {
namespace {

std::string count(std::integral auto number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string describe(const Extent& extent) {
  return fmt::format("{} x {} x {}", count(extent.rows, "row"), count(extent.particles, "particle"),
                     count(extent.iterations, "iteration"));
}

std::string times(std::optional<double> ratio) { return ratio ? figure(*ratio) + "x" : "-"; }
std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
std::string range(const Spread& ms) { return figure(ms.least) + "-" + figure(ms.most); }

void note_scaling(Section& section, const std::string& who, const Measurement& measurement) {
  if (!measurement.scaled()) return;
  section.notes.push_back(fmt::format("* {} is scaled up from {:.2g}% of the work: {}.", who,
                                      100 * measurement.share(), describe(measurement.ran)));
}

Section checks(const Findings& findings) {
  Section section{Topic::checks, "Checks", {{"device", "is", "step error", "median cost"}}, {}, 2};
  for (const Contender& c : findings.contenders) {
    section.table.push_back({c.name, c.warm.device, fmt::format("{:.1e}", c.check.step_error),
                             fmt::format("{:.6g}", c.check.cost)});
  }
  if (!findings.contenders.empty()) {
    section.notes.push_back(fmt::format(
        "These passed: one step agrees with the reference's, and the median cost of {} runs of {} "
        "is no worse than {:.6g}.",
        QualityCheck::kRuns, describe(findings.checked), findings.cost_limit));
  }
  for (const Failure& failure : findings.failures) {
    section.notes.push_back(
        fmt::format("FAILED, and not timed: {}: {}.", failure.name, failure.reason));
  }
  if (!findings.gpu_obstacle.empty()) {
    section.notes.push_back("No GPU is usable: " + findings.gpu_obstacle + ".");
  }
  return section;
}

Section job(const Findings& findings) {
  Section section{Topic::job,
                  fmt::format("The job: median of {}", count(findings.options.repeats, "warm run")),
                  {{"device", "cold ms", "warm ms", "range", "rows/s", "vs reference", "vs cpu"}}};
  for (const Contender& c : findings.contenders) {
    const double total = c.warm.timing.total_ms;
    const SpeedUp speed_up = findings.speed_up(c, Contest::job);
    section.table.push_back({c.name, marked(c.cold, c.cold.timing.total_ms), marked(c.warm, total),
                             range(c.warm.total_ms),
                             figure(1e3 * static_cast<double>(findings.rows) / total),
                             times(speed_up.over_reference), times(speed_up.over_cpu)});
    note_scaling(section, c.name + ", cold,", c.cold);
    note_scaling(section, c.name, c.warm);
  }
  return section;
}

Section phases(const Findings& findings) {
  Section section{Topic::phases,
                  "Its phases, in ms",
                  {{"device", "cold set-up", "set-up", "upload", "search", "polish", "download",
                    "us/iteration"}}};
  for (const Contender& c : findings.contenders) {
    const Timing& t = c.warm.timing;
    section.table.push_back({c.name, figure(c.cold.timing.setup_ms), figure(t.setup_ms),
                             figure(t.upload_ms), marked(c.warm, t.search_ms), figure(t.polish_ms),
                             figure(t.download_ms), marked(c.warm, t.per_iteration_us)});
  }
  return section;
}

Section equal_work(const Findings& findings) {
  Section section{Topic::equal_work,
                  "Equal work",
                  {{"device", "search ms", "range", "us/iteration", "vs reference", "vs cpu"}}};
  for (const Contender& c : findings.contenders) {
    const Measurement& work = c.equal_work;
    const SpeedUp speed_up = findings.speed_up(c, Contest::equal_work);
    section.title = "Equal work: " + describe(work.whole);
    section.table.push_back({c.name, marked(work, work.timing.search_ms), range(work.search_ms),
                             figure(work.timing.per_iteration_us), times(speed_up.over_reference),
                             times(speed_up.over_cpu)});
    note_scaling(section, c.name, work);
  }
  return section;
}

Section same_quality(const Findings& findings) {
  Section section{
      Topic::same_quality,
      fmt::format("Same quality: until the swarm's cost is {:.6g}", findings.target.value_or(0)),
      {{"device", "search ms", "range", "iterations", "reached", "vs reference", "vs cpu"}}};
  for (const Contender& c : findings.contenders) {
    if (!c.same_quality) continue;
    const Measurement& race = *c.same_quality;
    const SpeedUp speed_up = findings.speed_up(c, Contest::same_quality);
    section.table.push_back({c.name, marked(race, race.timing.search_ms), range(race.search_ms),
                             figure(race.iterations), percent(race.reached),
                             times(speed_up.over_reference), times(speed_up.over_cpu)});
    if (section.notes.empty()) section.notes.push_back("At most " + describe(race.whole) + ".");
    note_scaling(section, c.name, race);
  }
  return section;
}

Section limits(const Findings& findings) {
  Section section{Topic::limits,
                  "The machine's limits, and the share that equal work reaches",
                  {{"device", "add GB/s", "copy GB/s", "swarm GB/s", "share", "multiply-add Gop/s",
                    "swarm Gop/s", "share"}}};
  for (const Contender& c : findings.contenders) {
    const Throughput swarm = findings.throughput(c);
    section.table.push_back(
        {c.name, figure(c.limits.add_bytes_per_second / 1e9),
         figure(c.limits.copy_bytes_per_second / 1e9), figure(swarm.bytes_per_second / 1e9),
         percent(swarm.bandwidth_share), figure(c.limits.operations_per_second / 1e9),
         figure(swarm.operations_per_second / 1e9), percent(swarm.arithmetic_share)});
  }
  if (findings.contenders.empty()) return section;
  section.notes = {
      fmt::format("A swarm counts {} bytes an element; one that stays in registers or cache can "
                  "pass 100%.",
                  findings.bytes_per_element()),
      "Its operation count is an estimate."};
  return section;
}

Section cycles(const Findings& findings) {
  Section section{Topic::cycles,
                  "Clock cycles of an iteration in the first block",
                  {{"device", "move", "evaluate", "reduce"}}};
  if (!findings.options.cycles) return section;
  for (const Contender& c : findings.contenders) {
    if (!c.cycles) continue;
    const Timing& t = *c.cycles;
    const double all = t.move_cycles + t.evaluate_cycles + t.reduce_cycles;
    const auto part = [&](double n) { return fmt::format("{:.0f} ({})", n, percent(n / all)); };
    if (all == 0) {
      section.notes.push_back(c.name + " ran the general kernel, which counts no cycles.");
    } else {
      section.table.push_back(
          {c.name, part(t.move_cycles), part(t.evaluate_cycles), part(t.reduce_cycles)});
    }
  }
  if (section.table.size() > 1) {
    section.notes.emplace_back(
        "From an extra run. Cycles include waiting, and are not elapsed time.");
  }
  if (section.notes.empty())
    section.notes.emplace_back("Only a GPU counts cycles; none was timed.");
  return section;
}

std::string verdict(const Sweep& sweep, bool with_startup, const std::string& unit) {
  const std::string when =
      with_startup ? fmt::format("With its start-up of {} ms", figure(sweep.gpu_startup_ms))
                   : "Once started";
  if (const auto size = sweep.crossover(with_startup)) {
    return fmt::format("{}, {} wins from about {:.0f} {}.", when, sweep.gpu, std::ceil(*size),
                       unit);
  }
  return fmt::format("{}, {} is not ahead at {} {}, the largest size swept.", when, sweep.gpu,
                     sweep.points.back().size, unit);
}

Section sweep_section(const Findings& findings) {
  const Sweep& sweep = findings.sweep;
  const std::string unit = findings.is_batch ? "rows" : "particles";
  Section section{Topic::sweep, "Sweep: the job at other sizes, in ms", {}, {}, 0};
  if (sweep.points.empty()) return section;
  const SweepPoint& first = sweep.points.front();
  const bool compares = first.cpu && first.gpu;
  std::vector<std::string> names{unit};
  if (first.cpu) names.emplace_back("cpu");
  if (first.gpu) names.insert(names.end(), {sweep.gpu, "with start-up"});
  if (compares) names.emplace_back("wins");
  names.emplace_back("auto picks");
  section.table.push_back(names);

  for (const SweepPoint& point : sweep.points) {
    std::vector<std::string> row{std::to_string(point.size)};
    const std::string size = row.front() + " " + unit;
    if (point.cpu) {
      row.push_back(marked(*point.cpu, point.cpu->timing.total_ms));
      note_scaling(section, "cpu at " + size, *point.cpu);
    }
    if (point.gpu) {
      row.push_back(marked(*point.gpu, point.gpu->timing.total_ms));
      row.push_back(marked(*point.gpu, point.gpu->timing.total_ms + sweep.gpu_startup_ms));
      note_scaling(section, sweep.gpu + " at " + size, *point.gpu);
    }
    if (const auto lead = sweep.gpu_lead_ms(point, true))
      row.emplace_back(*lead > 0 ? "cuda" : "cpu");
    row.push_back(job::to_string(point.automatic));
    section.table.push_back(row);
  }
  if (compares) {
    section.notes.push_back(verdict(sweep, true, unit));
    section.notes.push_back(verdict(sweep, false, unit));
  }
  return section;
}

}  // namespace

std::string describe_job(const Findings& findings) {
  return fmt::format("up to {} in {}, {}, seed {}{}",
                     describe(extent_of({findings.job.settings, findings.rows})),
                     count(findings.plan.problem.form.dimensions, "dimension"),
                     job::to_string(findings.job.settings.precision), findings.job.settings.seed,
                     findings.interrupted ? " (interrupted)" : "");
}

std::vector<Section> make_sections(const Findings& findings) {
  std::vector<Section> sections;
  for (const auto make :
       {checks, job, phases, equal_work, same_quality, limits, cycles, sweep_section}) {
    Section section = make(findings);
    if (section.table.size() == 1) section.table.clear();
    if (!section.table.empty() || !section.notes.empty()) sections.push_back(section);
  }
  return sections;
}

std::string figure(double value) {
  if (value == 0) return "0";
  const double decimals = std::isfinite(value) ? 2 - std::floor(std::log10(std::abs(value))) : 0;
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(decimals, 0.0, 4.0)));
}

std::string marked(const Measurement& measurement, double value) {
  return fmt::format("{}{}", measurement.scaled() ? "*" : "", figure(value));
}

}  // namespace swarmfit::bench
