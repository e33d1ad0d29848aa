#include "problem/doubt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace swarmfit::inline problem {

std::string_view explain(Doubt doubt) {
  constexpr std::array<std::string_view, kDoubtNames.size()> kExplanations{
      "the formula is not finite right beside the result, and a better one may lie beyond; rewrite "
      "the part that overflows, or set the bounds there",
      "other parameters, far from these, fit as well within the noise; narrow the bounds, or give "
      "a start",
      "the cost is far above those of the other rows, even after more searches; look at the row's "
      "data, and at whether the model and the bounds suit it",
      "a limit ended the search before the result was confirmed; allow more evaluations, seconds "
      "or restarts",
      "too few independent searches reached this cost; try other seeds, or set stop.seconds to "
      "search for longer",
      ""};
  return kExplanations.at(static_cast<std::size_t>(doubt));
}

std::span<std::string> add_doubts(Table& table) {
  return table.has("doubt") ? std::span<std::string>() : table.add_texts("doubt");
}

Doubt doubt_named(std::string_view word) {
  const auto* const found = std::ranges::find(kDoubtNames, word);
  return found == kDoubtNames.end() ? Doubt::none : static_cast<Doubt>(found - kDoubtNames.begin());
}

Table without_doubts(const Table& header) {
  Table rest;
  for (const Column& column : header.columns()) {
    if (column.is_text() && column.name == "doubt") break;
    if (!column.is_text()) rest.add_numbers(column.name, column.kind);
    if (column.is_text()) rest.add_texts(column.name);
  }
  return rest;
}

void DoubtTally::add(const Table& rows) {
  for (const Column& column : rows.columns()) {
    if (column.name != "doubt") continue;
    for (const std::string& word : column.texts) add(doubt_named(word));
  }
}

std::string DoubtTally::warning() const {
  const std::size_t rows = std::reduce(counts_.begin(), counts_.end());
  const std::size_t doubted = rows - counts_.back();
  if (doubted == 0) return {};
  std::string text = rows == 1 ? "the result is in doubt"
                               : fmt::format("{} of {} rows are in doubt", doubted, rows);
  for (std::size_t i = 0; i + 1 < counts_.size(); ++i) {
    if (counts_.at(i) == 0) continue;
    text +=
        fmt::format(". {}{}: {}", counts_.at(i) == doubted ? "" : fmt::format("{} ", counts_.at(i)),
                    kDoubtNames.at(i), explain(static_cast<Doubt>(i)));
  }
  return text;
}

}  // namespace swarmfit::inline problem
