#include "apps/minimize/black_box/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace swarmfit::black_box {
namespace {

using report::ChartPoint;
using report::Series;

constexpr std::size_t kMostDots = 2000;
constexpr std::size_t kMostPanels = 12;
constexpr std::size_t kCallsListed = 10;
constexpr std::size_t kMostColumnsListed = 14;
constexpr report::ChartSize kPanel{360, 240};

using Calls = std::vector<const Record*>;

Calls thinned(const Calls& calls) {
  Calls kept;
  for (std::size_t i = 0; i < calls.size(); i += calls.size() / kMostDots + 1)
    kept.push_back(calls[i]);
  return kept;
}

bool is_wide(const Calls& calls, const auto& number) {
  constexpr double kWideRatio = 100;
  if (calls.empty()) return false;
  const auto [low, high] = std::ranges::minmax(calls, {}, number);
  return number(low) > 0 && number(high) > kWideRatio * number(low);
}

// The feasible calls and the others, at `across`.
std::vector<Series> dots_of(const Calls& calls, const auto& across) {
  std::vector<Series> series{{"feasible", {}, true}, {"infeasible", {}, true}};
  for (const Record* call : calls) {
    series[call->status == CallStatus::ok ? 0 : 1].points.push_back({across(call), call->cost});
  }
  if (series[1].points.empty()) series.pop_back();
  return series;
}

Series best_so_far(const Calls& calls, double sign) {
  Series line{"best so far", {}};
  for (const Record* call : calls) {
    if (call->status != CallStatus::ok) continue;
    const auto number = static_cast<double>(call->call);
    const double before = line.points.empty() ? call->cost : line.points.back().y;
    const bool is_gain = sign * call->cost < sign * before;
    if (is_gain || line.points.empty()) line.points.push_back({number, before});
    if (is_gain) line.points.push_back({number, call->cost});
  }
  if (line.points.size() > kMostDots) {
    std::vector<ChartPoint> kept;
    for (std::size_t i = line.points.size(); i > 0;
         i -= std::min(i, line.points.size() / kMostDots + 1)) {
      kept.insert(kept.begin(), line.points[i - 1]);
    }
    line.points = std::move(kept);
  }
  if (!line.points.empty()) {
    line.points.push_back({static_cast<double>(calls.back()->call), line.points.back().y});
  }
  return line;
}

std::vector<report::Figure> panels_of(const Calls& dots, const Domain& domain,
                                      const report::ChartAxis& cost) {
  std::vector<report::Figure> panels;
  for (std::size_t i = 0; i < domain.columns().size() && panels.size() < kMostPanels; ++i) {
    if (!std::isnan(domain.fixed_value(i))) continue;
    const auto value = [i](const Record* call) { return call->values[i]; };
    const std::vector<std::string>& names = domain.parameter_of(i).names;
    std::string caption;
    for (std::size_t k = 0; k < names.size(); ++k) {
      caption += fmt::format("{}{} is {}", k == 0 ? "" : ", ", k, names[k]);
    }
    panels.push_back({report::line_chart({domain.columns()[i], is_wide(dots, value)}, cost,
                                         dots_of(dots, value), kPanel),
                      caption});
  }
  return panels;
}

std::string shown(double number) {
  return std::isnan(number) ? "-" : fmt::format("{:.7g}", number);
}

TextRows rows_of(const History& history, const Calls& calls) {
  std::vector<Record> records;
  for (const Record* call : calls) records.push_back(*call);
  const Table table = history.table(records);
  TextRows rows(table.rows() + 1);
  for (const Column& column : table.columns()) {
    if (column.name == "status" || column.name == "message" || rows[0].size() == kMostColumnsListed)
      continue;
    rows[0].push_back(column.name);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      rows[row + 1].push_back(column.is_text() ? column.texts[row] : shown(column.numbers[row]));
    }
  }
  return rows;
}

// The commonest first.
TextRows failures_of(std::span<const Record> records) {
  std::map<std::string, std::pair<int, std::int64_t>> counts;
  for (const Record& record : records) {
    if (record.has_cost()) continue;
    const std::string cause = record.message.empty() ? "the cost is not finite" : record.message;
    ++counts.try_emplace(cause, 0, record.call).first->second.first;
  }
  std::vector<std::pair<std::string, std::pair<int, std::int64_t>>> sorted(counts.begin(),
                                                                           counts.end());
  std::ranges::sort(sorted, {},
                    [](auto& each) { return std::pair(-each.second.first, each.second.second); });
  TextRows rows{{"cause", "calls", "first"}};
  for (const auto& [cause, count] :
       std::span(sorted).first(std::min(sorted.size(), kCallsListed))) {
    rows.push_back({cause, std::to_string(count.first), std::to_string(count.second)});
  }
  return rows;
}

}  // namespace

void add_history(const History& history, const Domain& domain, double sign,
                 report::RunReport& report) {
  const std::vector<Record> records = history.log.records();
  Calls calls;
  for (const Record& record : records) {
    if (record.has_cost()) calls.push_back(&record);
  }
  std::ranges::sort(calls, {}, &Record::call);
  const Calls dots = thinned(calls);
  const report::ChartAxis cost{"cost",
                               is_wide(calls, [](const Record* call) { return call->cost; })};
  std::vector<Series> series =
      dots_of(dots, [](const Record* call) { return static_cast<double>(call->call); });
  series.push_back(best_so_far(calls, sign));
  const std::string caption = fmt::format(
      "{} of {} had a cost.{}", calls.size(), counted(records.size(), "call"),
      dots.size() < calls.size() ? fmt::format(" {} of them are drawn.", dots.size()) : "");
  const bool has_costs = !calls.empty();
  std::erase_if(calls, [](const Record* call) { return call->status != CallStatus::ok; });
  std::ranges::sort(calls, {},
                    [&](const Record* call) { return std::pair(sign * call->cost, call->call); });
  calls.resize(std::min(calls.size(), kCallsListed));

  report.set_course([=, chart = report::line_chart({"call"}, cost, series),
                     panels = panels_of(dots, domain, cost), best = rows_of(history, calls),
                     failures = failures_of(records)](report::HtmlPage& page) {
    if (has_costs) {
      page.heading("History");
      page.figure(chart, caption);
      page.heading("The cost against each parameter");
      page.gallery(panels, static_cast<int>(kPanel.width));
    }
    if (best.size() > 1) {
      page.heading("Best calls");
      page.table(best, 0);
    }
    if (failures.size() > 1) {
      page.heading("Failed calls");
      page.table(failures);
    }
  });
}

}  // namespace swarmfit::black_box
