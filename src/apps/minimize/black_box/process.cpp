#include "apps/minimize/black_box/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::black_box {
namespace {

constexpr std::size_t kKeptBytes = 1 << 20;
// For a program to give back a licence or to end its helpers, before it is killed.
constexpr double kGraceMs = 300;

void require_of_machine(bool has_worked) {
  if (!has_worked) throw MachineError(fmt::format("cannot start a call: {}", std::strerror(errno)));
}

// It leaves the process unreaped, so that no other can get its number while its group is killed.
std::optional<siginfo_t> ending_of(pid_t id) {
  siginfo_t info{};
  const int failed = waitid(P_PID, static_cast<id_t>(id), &info, WEXITED | WNOHANG | WNOWAIT);
  return failed != 0 || info.si_pid != 0 ? std::optional(info) : std::nullopt;
}

}  // namespace

void Process::File::close() {
  if (number >= 0) ::close(std::exchange(number, -1));
}

// The input is a file in memory, so a program that never reads it blocks nothing.
Process::Process(const std::vector<std::string>& words, const std::string& input) {
  std::array<File, 3> theirs;
  theirs[0].number = memfd_create("parameters", MFD_CLOEXEC);
  require_of_machine(pwrite(theirs[0].number, input.data(), input.size(), 0) == std::ssize(input));
  for (std::size_t k = 0; k < pipes_.size(); ++k) {
    std::array<int, 2> ends{};
    require_of_machine(pipe2(ends.data(), O_CLOEXEC) == 0);
    pipes_.at(k).file.number = ends[0];
    theirs.at(k + 1).number = ends[1];
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int k = 0; k < std::ssize(theirs); ++k) {
    posix_spawn_file_actions_adddup2(&actions, theirs.at(k).number, k);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t ignored;
  sigemptyset(&ignored);
  for (const int signal : {SIGXFSZ, SIGINT, SIGTERM}) sigaddset(&ignored, signal);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = const_cast<char*>(words[k].c_str());
  const int error =
      posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) return;
  const std::string message =
      fmt::format("{}: cannot start it: {}{}", excerpt(words[0]), std::strerror(error),
                  error == ENOEXEC ? "; a script needs a first line such as #!/bin/sh" : "");
  if (error == EAGAIN || error == ENOMEM) throw MachineError(message);
  throw InputError(message);
}

Process::~Process() {
  const Stopwatch watch;
  while (is_terminated_ && !ending_of(id_) && watch.milliseconds() < kGraceMs) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  kill(-id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Process::terminate() {
  kill(-id_, SIGTERM);
  is_terminated_ = true;
}

bool Process::watch(std::vector<pollfd>& watched) const {
  const std::size_t before = watched.size();
  for (const Pipe& pipe : pipes_) {
    if (pipe.file.number >= 0) watched.push_back({pipe.file.number, POLLIN, 0});
  }
  return watched.size() > before;
}

// It stops after a pipe's capacity, so that a program that never stops printing cannot hold it.
void Process::Pipe::read() {
  std::array<char, 1 << 14> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (std::size_t taken = 0; file.number >= 0 && taken <= kKeptBytes; taken += block.size()) {
    const ssize_t count = ::read(file.number, block.data(), block.size());
    if (count == 0) file.close();
    if (count <= 0) break;
    text.append(block.data(), static_cast<std::size_t>(count));
  }
  if (text.size() > 2 * kKeptBytes) text.erase(0, text.size() - kKeptBytes);
}

std::optional<std::string> Process::update() {
  const std::optional<siginfo_t> ending = ending_of(id_);
  for (Pipe& pipe : pipes_) pipe.read();
  if (!ending) return std::nullopt;
  const int status = ending->si_status;
  was_killed_ = ending->si_code == CLD_KILLED || ending->si_code == CLD_DUMPED;
  if (was_killed_) return fmt::format("signal {} ({})", status, strsignal(status));
  return status == 0 ? "" : fmt::format("exit code {}", status);
}

}  // namespace swarmfit::black_box
