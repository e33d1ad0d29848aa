// A history as a CSV file, which grows with each call.
#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "apps/minimize/black_box/history.hpp"
#include "formats/broken_rows.hpp"

namespace swarmfit::black_box {

struct HistoryText {
  Table table;
  bool is_whole = true;  // no row or cell was left out
};

// Throws InputError.
HistoryText read_history(const std::filesystem::path& file, const History& history,
                         const formats::Warn& warn);

class HistoryFile {
 public:
  // It writes the records so far. A file that is there moves aside, unless they include its own.
  // Throws InputError.
  HistoryFile(std::filesystem::path path, const History& history, bool includes_old,
              const std::vector<std::filesystem::path>& inputs, const formats::Warn& warn);

  // The history must have them already. Throws MachineError.
  void append(std::span<const Record> records);

 private:
  void rewrite();

  std::filesystem::path path_;
  const History& history_;
  Table header_;
  std::ofstream stream_;
};

}  // namespace swarmfit::black_box
