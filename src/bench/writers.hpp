// A benchmark's results as text, JSON or HTML.
#pragma once

#include <string>

#include "bench/findings.hpp"

namespace swarmfit::bench {

std::string to_text(const Findings& findings);
std::string to_json(const Findings& findings, const std::string& version);
std::string to_html(const Findings& findings, const std::string& version);

}  // namespace swarmfit::bench
