// Signal handling, and drawing on stderr.
#include "cli/terminal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "formats/output_file.hpp"

namespace swarmfit::cli {
namespace {

std::atomic<bool> interrupted{false};

extern "C" void on_interrupt(int signal) {
  interrupted = true;
  // A read that waits for standard input starts again after the signal, and then meets its end.
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  std::signal(signal, SIG_DFL);
}

}  // namespace

const std::atomic<bool>& interrupt_flag() { return interrupted; }

Terminal::Terminal(bool quiet) : quiet_(quiet), draws_(!quiet && isatty(STDERR_FILENO) != 0) {}

runtime::Observer Terminal::observe() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
  // A terminal that closes would leave a program's calls running. Under nohup it changes nothing.
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
  return {.interrupt = &interrupted,
          .progress = std::bind_front(&Terminal::show_progress, this),
          .warn = std::bind_front(&Terminal::warn, this),
          .trace = {}};
}

void Terminal::warn(const std::string& message) {
  if (quiet_) return;
  clear();
  std::fputs(fmt::format("swarmfit: {}\n", message).c_str(), stderr);
}

void Terminal::show_progress(double share) {
  constexpr double kRedrawMs = 100;
  constexpr int kWidth = 30;
  const double now = watch_.milliseconds();
  if (!draws_ || now < next_draw_ms_) return;
  next_draw_ms_ = now + kRedrawMs;
  drawn_ = true;
  const std::string bar(static_cast<std::size_t>(share * kWidth), '#');
  const std::string line =
      fmt::format("\r[{:.<{}}] {:3.0f}%  {:.0f} s\033[K", bar, kWidth, 100 * share, now / 1e3);
  std::fputs(line.c_str(), stderr);
}

void Terminal::clear() {
  if (drawn_) std::fputs("\r\033[K", stderr);
  drawn_ = false;
}

void print(const std::string& text) {
  formats::OutputFile out("-", {});
  out.write(text);
  out.commit();
}

}  // namespace swarmfit::cli
