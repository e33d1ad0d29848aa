// Turns the library's keys and arrays into overrides of a job.
#include "api/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/fit/job.hpp"
#include "cuda/gpu_arrays.hpp"

namespace swarmfit {
namespace {

constexpr const char* kOrigin = "options";
constexpr std::string_view kColumns = "fit.data.";

std::vector<job::Override> overrides_of(const std::vector<Setting>& keys) {
  std::vector<job::Override> overrides;
  overrides.reserve(keys.size());
  for (const auto& [key, value] : keys) {
    // The job takes an array's key as its file name, and messages call the array by that.
    job::Override& change = overrides.emplace_back(job::Override{key, key, kOrigin, true});
    if (std::holds_alternative<ArrayView>(value) && key.starts_with(kColumns)) {
      // A dot in a column's name would split the key. `FitJob::attach` puts the dots back.
      std::ranges::replace(std::span(change.key).subspan(kColumns.size()), '.', '\n');
    }
    if (const auto* text = std::get_if<std::string>(&value)) change.value = *text;
    if (const auto* list = std::get_if<std::vector<std::string>>(&value)) change.items = *list;
  }
  return overrides;
}

void attach(const std::string& key, const ArrayView& view, job::Job& job) {
  if (job.kind->attach(key, memory_array_of(view))) return;
  throw InputError(
      fmt::format("{}: {}: only the landmarks, confidence, model and camera of a pose, the mask of "
                  "a fit, and the names under data and each, take an array",
                  kOrigin, key));
}

}  // namespace

Setting::Setting(std::string key, double number)
    : Setting(std::move(key), fmt::format("{}", number)) {}

Setting::Setting(std::string key, std::initializer_list<double> numbers) : key(std::move(key)) {
  auto& texts = value.emplace<std::vector<std::string>>();
  for (const double number : numbers) texts.push_back(fmt::format("{}", number));
}

job::Job job_of(const std::filesystem::path& file, const std::vector<Setting>& keys,
                const std::optional<job::BlackBox>& box, const std::string& section) {
  std::vector<job::Override> overrides = overrides_of(keys);
  if (!section.empty()) overrides.insert(overrides.begin(), {section, "{}", kOrigin});
  job::Job job =
      file.empty() ? job::make_job(overrides, kOrigin, box) : job::read_job(file, overrides, box);
  for (const auto& [key, value] : keys) {
    if (const auto* view = std::get_if<ArrayView>(&value)) attach(key, *view, job);
  }
  return job;
}

formats::MemoryArray memory_array_of(const ArrayView& view) {
  formats::MemoryArray array{static_cast<const char*>(view.data), view.type, view.shape};
  if (view.gpu >= 0) array.download = std::bind_front(gpu::download, view.gpu);
  return array;
}

job::Job job_of(const std::filesystem::path& file, const Options& options) {
  job::Job job = job_of(file, options.keys);
  if (!options.model) return job;
  auto* const fit = dynamic_cast<fit::FitJob*>(job.kind.get());
  if (fit == nullptr) throw InputError("options: model is only for a fit");
  // The solver copies it, and the copies of a mutable function must share their state.
  fit->options.function = [model = std::make_shared<fit::ModelFunction>(options.model)](
                              auto... arguments) { (*model)(arguments...); };
  return job;
}

job::BlackBox with_bounds(job::BlackBox box, const std::vector<Bounds>& bounds) {
  std::vector<Axis>& axes = box.bounds.emplace();
  for (const auto& [min, max, start, integer] : bounds)
    axes.push_back({{min, max}, start, integer});
  return box;
}

}  // namespace swarmfit
