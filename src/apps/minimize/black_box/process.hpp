// A child process with a process group of its own, and the last of what it has printed.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace swarmfit::black_box {

class Process {
 public:
  // Throws InputError if there is no such program, and MachineError if the machine cannot start it.
  Process(const std::vector<std::string>& words, const std::string& input);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Ends whatever is left of its group.
  ~Process();

  // Asks the group to end, which the destructor then waits for briefly.
  void terminate();
  // Adds its pipes that are still open. Returns false if there are none.
  bool watch(std::vector<pollfd>& watched) const;
  // Reads what there is without waiting. Once it has ended: how, or nothing for the exit code 0.
  std::optional<std::string> update();

  [[nodiscard]] bool was_killed() const { return was_killed_; }
  [[nodiscard]] const std::string& output() const { return pipes_[0].text; }
  [[nodiscard]] const std::string& errors() const { return pipes_[1].text; }

 private:
  struct File {
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() { close(); }
    void close();

    int number = -1;
  };
  struct Pipe {
    void read();

    File file;
    std::string text;
  };

  std::array<Pipe, 2> pipes_;
  pid_t id_ = 0;
  bool is_terminated_ = false;
  bool was_killed_ = false;
};

}  // namespace swarmfit::black_box
