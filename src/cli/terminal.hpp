// The terminal apart from results: warnings, the progress bar, Ctrl-C and exit codes.
#pragma once

#include <atomic>
#include <string>

#include "base/stopwatch.hpp"
#include "runtime/context.hpp"

namespace swarmfit::cli {

enum ExitCode : unsigned char {
  kDone = 0,
  kMachineFailed = 1,
  kBadInput = 2,
  kRowsUnsolved = 3,
  kInterrupted = 130
};

const std::atomic<bool>& interrupt_flag();

// Warnings and a progress bar on stderr. The bar appears only on a terminal, for long work.
class Terminal {
 public:
  explicit Terminal(bool quiet);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { clear(); }

  // Shows a run's warnings and progress here. From now on Ctrl-C or SIGTERM sets the interrupt
  // flag, and a second one ends the program at once.
  runtime::Observer observe();

  void warn(const std::string& message);
  void show_progress(double share);
  void clear();

 private:
  bool quiet_;
  bool draws_;
  bool drawn_ = false;
  Stopwatch watch_;
  double next_draw_ms_ = 500;  // so that a short run shows no bar
};

// To stdout. Throws MachineError if that fails.
void print(const std::string& text);

}  // namespace swarmfit::cli
