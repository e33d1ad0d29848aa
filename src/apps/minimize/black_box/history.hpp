// Every call of a black box, and the table that users see of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/minimize/black_box/call_log.hpp"
#include "apps/minimize/black_box/scoring.hpp"
#include "problem/table.hpp"

namespace swarmfit::black_box {

class History {
 public:
  // A history and the result share their columns' names, so an output that would take one gets this
  // in front.
  static constexpr std::string_view kOutputPrefix = "output.";

  History(const Domain& domain, Scoring& scoring)
      : log(domain.columns().size()), domain_(domain), scoring_(scoring) {}

  CallLog log;

  [[nodiscard]] Table table(std::span<const Record> records) const;
  [[nodiscard]] Table table_by_call() const;
  // The records of such a table that suit this job, with their outputs made known to the scoring.
  // Throws InputError that starts with `origin` if a column is missing.
  std::vector<Record> read(const Table& table, const std::string& origin);
  [[nodiscard]] bool is_text(std::string_view column) const;

  void add_values(std::span<const Record> records, Table& table) const;
  void add_outputs(std::span<const Record> records, Table& table) const;

 private:
  [[nodiscard]] bool is_a_value(std::string_view column) const;
  [[nodiscard]] std::vector<Record> read_values(const Table& table,
                                                const std::string& origin) const;
  std::vector<const Column*> read_outputs(const Table& table);

  const Domain& domain_;
  Scoring& scoring_;
};

}  // namespace swarmfit::black_box
