// A benchmark's results as tables and sentences, which the terminal and the page share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/findings.hpp"
#include "report/html.hpp"

namespace swarmfit::bench {

enum class Topic : std::uint8_t {
  checks,
  job,
  phases,
  equal_work,
  same_quality,
  limits,
  cycles,
  sweep
};

struct Section {
  Topic topic;
  std::string title;
  report::TextTable table;
  std::vector<std::string> notes = {};  // NOLINT(readability-redundant-member-init): GCC wants it
  std::size_t text_columns = 1;
};

std::string describe_job(const Findings& findings);
// Leaves out the sections that would be empty.
std::vector<Section> make_sections(const Findings& findings);

// Three digits or more, and no exponent.
std::string figure(double value);
// The same, with a star if the measurement was scaled up.
std::string marked(const Measurement& measurement, double value);

}  // namespace swarmfit::bench
