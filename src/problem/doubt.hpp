// The words of the column `doubt`, and what they tell a user to try.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "problem/status.hpp"
#include "problem/table.hpp"

namespace swarmfit::inline problem {

inline constexpr std::array<std::string_view, 6> kDoubtNames{"overflow",  "twin",        "outlier",
                                                             "cut_short", "unconfirmed", ""};

inline std::string name_of(Doubt doubt) {
  return std::string(kDoubtNames.at(static_cast<std::size_t>(doubt)));
}

inline bool is_a_budget(Stop stop) {
  return stop == Stop::evaluations || stop == Stop::seconds || stop == Stop::interrupted;
}

// Its meaning and the advice, as a clause. Empty for `none`.
std::string_view explain(Doubt doubt);
// `none` for any other word.
Doubt doubt_named(std::string_view word);

// Adds the column, unless a parameter has taken its name. The span is then empty.
std::span<std::string> add_doubts(Table& table);

// The header up to that column, which is as the first release had it.
Table without_doubts(const Table& header);

// Counts the doubts of a job's rows, for one warning at its end.
class DoubtTally {
 public:
  void add(Doubt doubt) { ++counts_.at(static_cast<std::size_t>(doubt)); }
  void add(const Table& rows);
  // Empty if there were none.
  [[nodiscard]] std::string warning() const;

 private:
  std::array<std::size_t, kDoubtNames.size()> counts_{};
};

}  // namespace swarmfit::inline problem
