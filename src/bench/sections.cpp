// A benchmark's results for people. A function makes each section, and the terminal and the page
// show the same sections.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "bench/benchmark.hpp"
#include "bench/verify.hpp"
#include "job/words.hpp"
#include "report/chart.hpp"

namespace swarmfit::bench {
namespace {

struct Section {
  Section(std::string title, std::vector<std::string> headings)
      : title(std::move(title)), table{std::move(headings)} {}

  std::string title;
  TextRows table;
  std::size_t text_columns = 1;
  std::vector<std::string> notes;
  std::optional<report::Figure> chart;  // only the page shows it
};

// Three digits or more, and no exponent.
std::string figure(double value) {
  if (value == 0) return "0";
  const double decimals = std::isfinite(value) ? 2 - std::floor(std::log10(std::abs(value))) : 0;
  return fmt::format("{:.{}f}", value, static_cast<int>(std::clamp(decimals, 0.0, 4.0)));
}

// The same, with a star if the measurement was scaled up.
std::string marked(const Measurement& measurement, double value) {
  return fmt::format("{}{}", measurement.scaled() ? "*" : "", figure(value));
}

std::string describe(const Extent& extent) {
  return fmt::format("{} x {} x {}", counted(extent.rows, "row"),
                     counted(extent.particles, "particle"),
                     counted(extent.iterations, "iteration"));
}

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }
std::string range(const Spread& ms) { return figure(ms.least) + "-" + figure(ms.most); }

void note_scaling(Section& section, const std::string& who, const Measurement& measurement) {
  if (!measurement.scaled()) return;
  section.notes.push_back(fmt::format("* {} is scaled up from {:.2g}% of the work: {}.", who,
                                      100 * measurement.share(), describe(measurement.ran)));
}

// Ends the last row with the device's speed-ups.
void add_speed_ups(Section& section, const Findings& findings, const Contender& c,
                   Contest contest) {
  for (const char* other : {"reference", "cpu"}) {
    const std::optional<double> ratio = findings.speed_up(c, contest, other);
    section.table.back().push_back(ratio ? figure(*ratio) + "x" : "-");
  }
}

Section checks(const Findings& findings) {
  Section section("Checks", {"device", "is", "step error", "median cost"});
  section.text_columns = 2;
  for (const Contender& c : findings.contenders) {
    section.table.push_back({c.name, c.warm.device, fmt::format("{:.1e}", c.step_error),
                             fmt::format("{:.6g}", c.checked_cost)});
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
  Section section("The job: median of " + counted(findings.options.repeats, "warm run"),
                  {"device", "cold ms", "warm ms", "range", "rows/s", "vs reference", "vs cpu"});
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const double total = c.warm.timing.total_ms;
    const double rate = 1e3 * static_cast<double>(findings.rows) / total;
    section.table.push_back({c.name, marked(c.cold, c.cold.timing.total_ms), marked(c.warm, total),
                             range(c.warm.total_ms), figure(rate)});
    add_speed_ups(section, findings, c, Contest::job);
    note_scaling(section, c.name + ", cold,", c.cold);
    note_scaling(section, c.name, c.warm);
    bars.push_back({c.name, {rate}, marked(c.warm, rate)});
  }
  section.chart = {report::bar_chart("rows a second", bars), "Warm runs; longer is faster."};
  return section;
}

Section phases(const Findings& findings) {
  Section section("Its phases, in ms", {"device", "cold set-up", "set-up", "upload", "search",
                                        "polish", "download", "us/iteration"});
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const Timing& t = c.warm.timing;
    section.table.push_back({c.name, figure(c.cold.timing.setup_ms), figure(t.setup_ms),
                             figure(t.upload_ms), marked(c.warm, t.search_ms), figure(t.polish_ms),
                             figure(t.download_ms), marked(c.warm, t.per_iteration_us)});
    std::vector<double> parts{t.setup_ms, t.upload_ms, t.search_ms, t.polish_ms, t.download_ms};
    const double timed = std::accumulate(parts.begin(), parts.end(), 0.0);
    parts.push_back(std::max(t.total_ms - timed, 0.0));
    for (double& part : parts) part *= 99.999 / std::max(t.total_ms, timed);  // rounds within 100
    bars.push_back({c.name, parts, marked(c.warm, t.total_ms) + " ms"});
  }
  section.chart = {report::bar_chart("percent of a warm run", bars,
                                     {"set-up", "upload", "search", "polish", "download", "other"}),
                   "Other: preparing rows and results, and freeing memory."};
  return section;
}

Section equal_work(const Findings& findings) {
  Section section("", {"device", "search ms", "range", "us/iteration", "vs reference", "vs cpu"});
  for (const Contender& c : findings.contenders) {
    const Measurement& work = c.equal_work;
    section.title = "Equal work: " + describe(work.whole);
    section.table.push_back({c.name, marked(work, work.timing.search_ms), range(work.search_ms),
                             figure(work.timing.per_iteration_us)});
    add_speed_ups(section, findings, c, Contest::equal_work);
    note_scaling(section, c.name, work);
  }
  return section;
}

Section same_quality(const Findings& findings) {
  Section section(
      fmt::format("Same quality: until the swarm's cost is {:.6g}", findings.target.value_or(0)),
      {"device", "search ms", "range", "iterations", "reached", "vs reference", "vs cpu"});
  for (const Contender& c : findings.contenders) {
    if (!c.same_quality) continue;
    const Measurement& race = *c.same_quality;
    section.table.push_back({c.name, marked(race, race.timing.search_ms), range(race.search_ms),
                             figure(race.iterations), percent(race.reached)});
    add_speed_ups(section, findings, c, Contest::same_quality);
    if (section.notes.empty()) section.notes.push_back("At most " + describe(race.whole) + ".");
    note_scaling(section, c.name, race);
  }
  return section;
}

Section limits(const Findings& findings) {
  Section section("The machine's limits, and the share that equal work reaches",
                  {"device", "add GB/s", "copy GB/s", "swarm GB/s", "share", "multiply-add Gop/s",
                   "swarm Gop/s", "share"});
  if (findings.contenders.empty()) return section;
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const Throughput swarm = findings.throughput(c);
    section.table.push_back(
        {c.name, figure(c.limits.add_bytes_per_second / 1e9),
         figure(c.limits.copy_bytes_per_second / 1e9), figure(swarm.bytes_per_second / 1e9),
         percent(swarm.bandwidth_share), figure(c.limits.operations_per_second / 1e9),
         figure(swarm.operations_per_second / 1e9), percent(swarm.arithmetic_share)});
    const double memory = 100 * swarm.bandwidth_share;
    const double arithmetic = 100 * swarm.arithmetic_share;
    bars.push_back({c.name, {memory, 0}, marked(c.equal_work, memory) + "%"});
    bars.push_back({"", {0, arithmetic}, marked(c.equal_work, arithmetic) + "%"});
  }
  section.notes = {
      fmt::format("A swarm counts {} bytes an element; one that stays in registers or cache can "
                  "pass 100%.",
                  findings.bytes_per_element()),
      "Its operation count is an estimate."};
  section.chart = {
      report::bar_chart("percent of the limit", bars, {"bandwidth", "arithmetic (estimate)"}),
      "Each against its own limits."};
  return section;
}

Section cycles(const Findings& findings) {
  Section section("Clock cycles of an iteration in the first block",
                  {"device", "move", "evaluate", "reduce"});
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
  Section section("Sweep: the job at other sizes, in ms", {unit});
  if (sweep.points.empty()) return section;
  section.text_columns = 0;
  for (const SweepPoint& point : sweep.points) {
    section.table.push_back({std::to_string(point.size)});
    const std::string at_size = fmt::format(" at {} {}", point.size, unit);
    if (point.cpu) note_scaling(section, "cpu" + at_size, *point.cpu);
    if (point.gpu) note_scaling(section, sweep.gpu + at_size, *point.gpu);
  }
  const auto add_column = [&](const std::string& heading, const auto& cell_of) {
    auto row = section.table.begin();
    row->push_back(heading);
    for (const SweepPoint& point : sweep.points) (++row)->push_back(cell_of(point));
  };

  // A device's times are both a column of the table and a line of the chart.
  std::vector<report::Series> lines;
  const auto add_times = [&](const std::string& heading, const std::string& name, auto device,
                             double extra_ms) {
    if (!(sweep.points.front().*device)) return;
    lines.push_back({name, {}});
    add_column(heading, [&](const SweepPoint& point) {
      const Measurement& run = (point.*device).value();
      const double ms = run.timing.total_ms + extra_ms;
      lines.back().points.push_back({static_cast<double>(point.size), ms, run.scaled()});
      return marked(run, ms);
    });
  };
  add_times("cpu", "cpu", &SweepPoint::cpu, 0);
  add_times(sweep.gpu, sweep.gpu, &SweepPoint::gpu, 0);
  add_times("with start-up", sweep.gpu + " with start-up", &SweepPoint::gpu, sweep.gpu_startup_ms);
  if (sweep.points.front().cpu && sweep.points.front().gpu) {
    add_column("wins", [&](const SweepPoint& point) {
      return sweep.gpu_lead_ms(point, true) > 0 ? "cuda" : "cpu";
    });
    section.notes.push_back(verdict(sweep, true, unit));
    section.notes.push_back(verdict(sweep, false, unit));
  }
  add_column("auto picks", [](const SweepPoint& point) { return job::to_string(point.automatic); });
  section.chart = {report::line_chart({unit, true}, {"ms", true}, lines),
                   "Lower is faster. Hollow points are scaled up."};
  return section;
}

std::string describe_job(const Findings& findings) {
  return fmt::format("up to {} in {}, {}, seed {}{}",
                     describe(extent_of({findings.job.settings, findings.rows})),
                     counted(findings.plan.problem.form.dimensions, "dimension"),
                     job::to_string(findings.job.settings.precision), findings.job.settings.seed,
                     findings.interrupted ? " (interrupted)" : "");
}

// Leaves out the sections that would be empty.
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

}  // namespace

std::string to_text(const Findings& findings) {
  std::string text =
      excerpt(findings.job.file.filename().string()) + ": " + describe_job(findings) + '\n';
  for (const Section& section : make_sections(findings)) {
    std::vector<bool> to_the_left(section.text_columns, true);
    if (!section.table.empty()) to_the_left.resize(section.table.front().size());
    text += fmt::format("\n{}\n{}", section.title, align(section.table, to_the_left, "  "));
    for (const std::string& note : section.notes) text += "  " + note + '\n';
  }
  return text;
}

std::string to_html(const Findings& findings, const std::string& version) {
  report::HtmlPage page("swarmfit bench: " + findings.job.file.filename().string());
  page.paragraph(describe_job(findings) + ". swarmfit " + version + ".");
  for (const Section& section : make_sections(findings)) {
    page.heading(section.title);
    if (!section.table.empty()) page.table(section.table, section.text_columns);
    for (const std::string& note : section.notes) page.paragraph(note);
    if (const auto& chart = section.chart) page.figure(chart->svg, chart->caption);
  }
  page.heading("The job, with its defaults");
  page.preformatted(job::job_to_yaml(findings.job));
  return page.markup();
}

}  // namespace swarmfit::bench
