// The public `FittedCurves`, which opens a fit's job again beside its results.
#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "api/jobs.hpp"
#include "apps/fit/analysis/reopened.hpp"
#include "apps/fit/analysis/report.hpp"
#include "apps/fit/job.hpp"
#include "base/text.hpp"
#include "cuda/gpu_arrays.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit {
namespace {

void copy_numbers(const Results& results, std::size_t place, std::span<double> column) {
  const GpuColumns& there = results.on_gpu;
  if (there.gpu >= 0) {
    gpu::download(there.gpu,
                  reinterpret_cast<const char*>(there.numbers.get() + place * there.pitch),
                  {reinterpret_cast<char*>(column.data()), column.size_bytes()});
    return;
  }
  for (std::size_t row = 0; row < column.size(); ++row) {
    column[row] = results.numbers.at(row * (results.numbers.size() / results.rows) + place);
  }
}

Table table_of(const Results& results) {
  Table table(results.rows);
  std::size_t texts = 0;
  std::size_t numbers = 0;
  for (std::size_t i = 0; i < results.columns.size(); ++i) {
    const std::string& name = results.columns[i];
    if (!results.is_text[i]) {
      const bool is_error = i > 0 && name == results.columns[i - 1] + "_sd";
      copy_numbers(
          results, numbers++,
          table.add_numbers(name, is_error ? ColumnKind::standard_error : ColumnKind::number));
      continue;
    }
    const std::span<std::string> column = table.add_texts(name);
    for (std::size_t row = 0; row < column.size(); ++row) {
      column[row] = results.texts.at(row * (results.texts.size() / results.rows) + texts);
    }
    ++texts;
  }
  return table;
}

fit::FitJob& fit_in(const job::Job& job) {
  auto* const found = dynamic_cast<fit::FitJob*>(job.kind.get());
  if (found == nullptr) throw InputError("only a fit has curves");
  return *found;
}

std::vector<fit::NewVariable> variables_of(const std::vector<Setting>& settings) {
  std::vector<fit::NewVariable> variables;
  for (const auto& [name, value] : settings) {
    fit::CurveArray array;
    if (const auto* view = std::get_if<ArrayView>(&value)) {
      const formats::NpyFile file(name, memory_array_of(*view));
      array.shape = view->shape;
      array.numbers.resize(
          std::reduce(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies()));
      file.read_numbers(file.fields().front(), 0, array.numbers.size(), array.numbers.data());
    } else {
      const auto* one = std::get_if<std::string>(&value);
      for (const std::string& text :
           one != nullptr ? std::vector{*one} : std::get<std::vector<std::string>>(value)) {
        const std::optional<double> number = parse_number(text);
        if (!number) throw InputError("predict: " + excerpt(name) + ": expected numbers");
        array.numbers.push_back(*number);
      }
      array.shape = {array.numbers.size()};
    }
    variables.push_back({name, std::move(array)});
  }
  return variables;
}

CurveNumbers numbers_of(fit::CurveArray array) {
  return {std::move(array.shape), std::move(array.numbers)};
}

}  // namespace

struct FittedCurves::State {
  State(const Results& results, const Options& options, const std::filesystem::path& file)
      : job(job_of(file, options)),
        run(results),
        rows(table_of(results)),
        fit(*fit_in(job).open_source({}), fit_in(job).options, job.settings, rows) {}

  job::Job job;
  RunInfo run;
  Table rows;
  fit::ReopenedFit fit;
};

FittedCurves::FittedCurves(const Results& results, const Options& options,
                           const std::filesystem::path& job)
    : state_(std::make_shared<State>(results, options, job)) {}

CurveNumbers FittedCurves::predict(const std::vector<Setting>& variables) const {
  return numbers_of(state_->fit.predict(variables_of(variables), false));
}

CurveNumbers FittedCurves::band(const std::vector<Setting>& variables) const {
  return numbers_of(state_->fit.predict(variables_of(variables), true));
}

CurveNumbers FittedCurves::residuals() const { return numbers_of(state_->fit.residuals()); }
CurveNumbers FittedCurves::covariance() const { return numbers_of(state_->fit.covariance()); }
std::size_t FittedCurves::axis() const { return state_->fit.setup().grid.axis; }

void FittedCurves::report(const std::filesystem::path& file) const {
  const auto& [job, run, rows, fit] = *state_;
  formats::OutputFile page(file, job::input_files(job));
  report::RunReport report;
  report.add_rows(rows);
  fit.tell(swarmfit::fit::draw_curves_into(report));
  formats::RunSummary summary;
  if (const auto total = run.timing.find("total_ms"); total != run.timing.end()) {
    summary.timing.total_ms = total->second;
  }
  summary.device = run.device;
  summary.interrupted = run.interrupted;
  page.write(report.page(summary, job::job_to_yaml(job)));
  page.commit();
}

}  // namespace swarmfit
