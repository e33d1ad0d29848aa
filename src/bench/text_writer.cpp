// A benchmark's results as text for a terminal.
#include <algorithm>

#include "base/text.hpp"
#include "bench/sections.hpp"
#include "bench/writers.hpp"

namespace swarmfit::bench {
namespace {

std::string align(const report::TextTable& table, std::size_t text_columns) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text.append("  ").append(i < text_columns ? row[i] + padding : padding + row[i]);
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string to_text(const Findings& findings) {
  std::string text =
      excerpt(findings.job.file.filename().string()) + ": " + describe_job(findings) + '\n';
  for (const Section& section : make_sections(findings)) {
    text += '\n';
    text += section.title + '\n' + align(section.table, section.text_columns);
    for (const std::string& note : section.notes) text += "  " + note + '\n';
  }
  return text;
}

}  // namespace swarmfit::bench
