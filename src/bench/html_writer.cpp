// A benchmark's results as a page with charts.
#include "bench/sections.hpp"
#include "bench/writers.hpp"
#include "report/chart.hpp"

namespace swarmfit::bench {
namespace {

report::Svg speed_chart(const Findings& findings) {
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const double rate = 1e3 * static_cast<double>(findings.rows) / c.warm.timing.total_ms;
    bars.push_back({c.name, {rate}, marked(c.warm, rate)});
  }
  return report::bar_chart("rows a second", bars);
}

report::Svg phase_chart(const Findings& findings) {
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const Timing& t = c.warm.timing;
    std::vector<double> parts{t.setup_ms, t.upload_ms, t.search_ms, t.polish_ms, t.download_ms};
    double phases = 0;
    for (const double part : parts) phases += part;
    parts.push_back(std::max(t.total_ms - phases, 0.0));
    for (double& part : parts) part *= 99.999 / std::max(t.total_ms, phases);  // rounds within 100
    bars.push_back({c.name, parts, marked(c.warm, t.total_ms) + " ms"});
  }
  return report::bar_chart("percent of a warm run", bars,
                           {"set-up", "upload", "search", "polish", "download", "other"});
}

report::Svg limit_chart(const Findings& findings) {
  std::vector<report::Bar> bars;
  for (const Contender& c : findings.contenders) {
    const Throughput swarm = findings.throughput(c);
    const double memory = 100 * swarm.bandwidth_share;
    const double arithmetic = 100 * swarm.arithmetic_share;
    bars.push_back({c.name, {memory, 0}, marked(c.equal_work, memory) + "%"});
    bars.push_back({"", {0, arithmetic}, marked(c.equal_work, arithmetic) + "%"});
  }
  return report::bar_chart("percent of the limit", bars, {"bandwidth", "arithmetic (estimate)"});
}

report::Svg sweep_chart(const Findings& findings) {
  const Sweep& sweep = findings.sweep;
  std::vector<report::Series> lines;
  const auto add = [&](const std::string& name, auto device, double extra_ms) {
    report::Series line{name, {}};
    for (const SweepPoint& point : sweep.points) {
      if (const auto& run = point.*device) {
        line.points.push_back(
            {static_cast<double>(point.size), run->timing.total_ms + extra_ms, run->scaled()});
      }
    }
    if (!line.points.empty()) lines.push_back(line);
  };
  add("cpu", &SweepPoint::cpu, 0);
  add(sweep.gpu, &SweepPoint::gpu, 0);
  add(sweep.gpu + " with start-up", &SweepPoint::gpu, sweep.gpu_startup_ms);
  return report::line_chart({findings.is_batch ? "rows" : "particles", true}, {"ms", true}, lines);
}

void illustrate(Topic topic, const Findings& findings, report::HtmlPage& page) {
  if (topic == Topic::job) page.figure(speed_chart(findings), "Warm runs; longer is faster.");
  if (topic == Topic::phases) {
    page.figure(phase_chart(findings), "Other: preparing rows and results, and freeing memory.");
  }
  if (topic == Topic::limits) page.figure(limit_chart(findings), "Each against its own limits.");
  if (topic == Topic::sweep) {
    page.figure(sweep_chart(findings), "Lower is faster. Hollow points are scaled up.");
  }
}

}  // namespace

std::string to_html(const Findings& findings, const std::string& version) {
  report::HtmlPage page("swarmfit bench: " + findings.job.file.filename().string());
  page.paragraph(describe_job(findings) + ". swarmfit " + version + ".");
  for (const Section& section : make_sections(findings)) {
    page.heading(section.title);
    if (!section.table.empty()) page.table(section.table, section.text_columns);
    for (const std::string& note : section.notes) page.paragraph(note);
    illustrate(section.topic, findings, page);
  }
  page.heading("The job, with its defaults");
  page.preformatted(job::job_to_yaml(findings.job));
  return page.markup();
}

}  // namespace swarmfit::bench
