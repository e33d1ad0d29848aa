// The inputs of a fit job, and the way from them to its solver.
#include "apps/fit/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/fit/analysis/report.hpp"
#include "apps/fit/columns.hpp"
#include "apps/fit/setup.hpp"
#include "apps/fit/solver.hpp"

namespace swarmfit::fit {

std::string_view FitJob::example() const {
  return
#include "embedded/configs/fit.yaml.inc"
      ;
}

std::vector<std::filesystem::path> FitJob::files() const {
  std::vector<std::filesystem::path> paths;
  if (data.file) paths.push_back(*data.file);
  for (const readers::NamedArray& named : data.arrays) {
    if (!named.array) paths.push_back(named.file);
  }
  if (data.mask && !data.mask_array) paths.push_back(*data.mask);
  return paths;
}

std::vector<job::JobIdentity::Input> FitJob::memory_inputs() const {
  std::vector<job::JobIdentity::Input> inputs;
  for (const readers::NamedArray& named : data.arrays) {
    if (named.array) inputs.push_back(job::array_input(named.file.string(), *named.array));
  }
  if (data.mask_array) inputs.push_back(job::array_input("mask", *data.mask_array));
  return inputs;
}

bool FitJob::attach(const std::string& name, const formats::MemoryArray& values) {
  if (data.mask == name) {
    data.mask_array = values;
    return true;
  }
  const auto named =
      std::ranges::find(data.arrays, std::filesystem::path(name), &readers::NamedArray::file);
  if (named == data.arrays.end()) return false;
  named->array = values;
  // The library hid the dots in the column's name as line breaks, since a dot would split the key.
  std::ranges::replace(named->name, '\n', '.');
  return true;
}

std::unique_ptr<CurveSource> FitJob::open_source(const formats::Warn& warn) const {
  const ColumnHints hints = column_hints(options);
  std::unique_ptr<CurveSource> source = readers::open_curves(data, hints, warn);
  if (const std::string name = hidden_constant(options, source->columns()); warn && !name.empty()) {
    warn(fmt::format("{}: in the formula, {} is the column of that name, and not the constant; {}",
                     source->name(), name,
                     name == "e" ? "write exp(...) for a power of the constant" : "rename it"));
  }
  return source;
}

std::unique_ptr<search::Solver> FitJob::open(const Settings& settings, const formats::Warn& warn,
                                             report::RunReport* report) {
  return make_fit_solver(*open_source(warn), options, settings,
                         report != nullptr ? draw_curves_into(*report) : nullptr);
}

std::size_t FitJob::check_inputs(Settings& settings, const formats::Warn& warn) {
  const Setup setup(*open_source(warn), options, settings);
  settings = setup.settings;
  return setup.dataset.broken();
}

}  // namespace swarmfit::fit
