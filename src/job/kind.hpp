// A kind of job, such as `fit`: all that the rest of the program knows about it.
//
// To add one, derive from JobKind in a folder of apps/, and add it to the list in apps/kinds.cpp.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/broken_rows.hpp"
#include "formats/npy_type.hpp"
#include "job/black_box.hpp"
#include "job/fields.hpp"
#include "job/identity.hpp"
#include "search/solver.hpp"

namespace swarmfit::report {
class RunReport;
}

namespace swarmfit::job {

// A problem that is kept in memory, so that a benchmark can solve it again and again. A batch keeps
// its first rows, and repeats them to any size.
struct BenchSubject {
  std::function<std::unique_ptr<search::Solver>(const Settings&, std::size_t rows)> make_solver;
  std::size_t rows = 1;
  double sign = 1;  // -1 if the user sees a cost that is better when it is higher
};

// An object holds one job's problem: the values of its section. Members throw InputError.
class JobKind {
 public:
  virtual ~JobKind() = default;

  // The key of its section.
  [[nodiscard]] virtual std::string_view name() const = 0;
  // The commented job that `swarmfit init NAME` prints, if it has one.
  [[nodiscard]] virtual std::string_view example() const { return {}; }
  // Whether it solves a row for each item of its data, or only one problem.
  [[nodiscard]] virtual bool is_batch() const { return false; }
  // Whether `--curves` can write its data beside its model.
  [[nodiscard]] virtual bool has_curves() const { return false; }
  // Whether someone waits for each row, and only then gives the next input.
  [[nodiscard]] virtual bool is_live() const { return false; }

  // The keys of its section, bound to this object. They serve both to read and to print it.
  virtual std::vector<Field> keys() = 0;
  // Called once the section is read. Refuses keys that do not go together.
  virtual void check_keys(const Node& /*section*/) {}
  // An object with every key at its default. A job's identity has the keys that differ from these.
  [[nodiscard]] virtual std::unique_ptr<JobKind> defaults() const = 0;

  // Whether a resumed run may give this dotted key another value.
  [[nodiscard]] virtual bool may_change(std::string_view /*key*/) const { return false; }

  // The files that it reads. No output may replace one, and their contents join its identity.
  [[nodiscard]] virtual std::vector<std::filesystem::path> files() const { return {}; }
  // The rest of its identity: checksums of what a caller of the library gave it in memory.
  [[nodiscard]] virtual std::vector<JobIdentity::Input> memory_inputs() const { return {}; }
  // Takes an array in place of the file that is called `name`. False if it has no such input.
  virtual bool attach(const std::string& /*name*/, const formats::MemoryArray& /*array*/) {
    return false;
  }

  // Opens its files, and fills in its defaults. The solver draws into `report`, which may be null.
  virtual std::unique_ptr<search::Solver> open(const Settings& settings, const formats::Warn& warn,
                                               report::RunReport* report) = 0;
  // For `swarmfit check`: fills in every default, and counts the rows that cannot be read.
  virtual std::size_t check_inputs(Settings& settings, const formats::Warn& /*warn*/) {
    settings = open(settings, [](const std::string&) {}, nullptr)->settings();
    return 0;
  }
  // For `swarmfit bench`. Like `open`, it fills in its defaults.
  virtual BenchSubject bench_subject(const formats::Warn& warn) = 0;

  // The columns that a terminal shows, if not all.
  [[nodiscard]] virtual std::vector<std::string> overview_columns() const { return {}; }
};

// A new object of each kind that a job can state. A minimum is that of a black box if there is one,
// or if the job's keys say so.
std::vector<std::unique_ptr<JobKind>> all_kinds(const Node& root = {},
                                                const std::optional<BlackBox>& box = {});

}  // namespace swarmfit::job
