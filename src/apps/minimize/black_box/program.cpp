#include "apps/minimize/black_box/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>

#include "apps/minimize/black_box/process.hpp"
#include "apps/minimize/black_box/program_text.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::black_box {
namespace {

// An empty folder that is removed with all that it holds.
class Scratch {
 public:
  explicit Scratch(bool is_needed) {
    if (!is_needed) return;
    path = (std::filesystem::temp_directory_path() / "swarmfit-XXXXXX").string();
    if (mkdtemp(path.data()) == nullptr) {
      throw MachineError(fmt::format("{}: cannot make it: {}", path, std::strerror(errno)));
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    if (!path.empty()) std::filesystem::remove_all(path, ignored);
  }

  std::string path;
};

class Programs {
 public:
  Programs(const std::vector<std::string>& words,
           std::shared_ptr<const std::vector<Call::Parameter>> parameters)
      : parameters_(std::move(parameters)), command_(words, *parameters_) {}

  void work(std::span<const Call> wanted, double seconds, std::vector<Reply>& replies) {
    const auto is_dropped = [&](const auto& entry) {
      return std::ranges::count(wanted, entry.first, &Call::number) == 0;
    };
    for (auto& entry : running_) {
      if (is_dropped(entry)) entry.second.process.terminate();
    }
    std::erase_if(running_, is_dropped);
    for (const Call& call : wanted) running_.try_emplace(call.number, *this, call.x);

    const Stopwatch watch;
    const std::size_t known = replies.size();
    while (!running_.empty()) {
      const bool is_signalled = !wait(seconds * 1e3 - watch.milliseconds());
      collect(replies);
      if (is_signalled || replies.size() > known || watch.milliseconds() >= seconds * 1e3) return;
    }
  }

 private:
  struct Running {
    Running(const Programs& all, std::span<const double> values)
        : scratch(all.command_.needs_scratch()),
          process(all.command_.words(values, scratch.path),
                  values_as_json(values, *all.parameters_)) {}

    Stopwatch watch;
    Scratch scratch;
    Process process;
  };

  // A program that ends closes its pipes, unless a child of its own keeps them open. So this also
  // returns now and then. False after a signal.
  [[nodiscard]] bool wait(double ms) const {
    constexpr double kLongestMs = 20;
    constexpr double kMsUntilItHasEnded = 0.2;
    std::vector<pollfd> watched;
    ms = std::clamp(ms, 0.0, kLongestMs);
    for (const auto& [number, call] : running_) {
      if (!call.process.watch(watched))
        ms = std::min(ms, kMsUntilItHasEnded + call.watch.milliseconds() / 1e3);
    }
    const timespec limit{0, static_cast<long>(ms * 1e6)};
    return ppoll(watched.data(), watched.size(), &limit, nullptr) >= 0;
  }

  void collect(std::vector<Reply>& replies) {
    for (auto at = running_.begin(); at != running_.end();) {
      auto& [number, call] = *at;
      const std::optional<std::string> ending = call.process.update();
      if (!ending) {
        ++at;
        continue;
      }
      Reply& reply =
          replies.emplace_back(ending->empty() ? read_reply(call.process.output()) : Reply());
      reply.number = number;
      reply.seconds = std::round(1e3 * call.watch.milliseconds()) / 1e6;
      if (!ending->empty()) {
        reply.end = call.process.was_killed() ? Reply::End::lost : Reply::End::failed;
        reply.message = *ending;
      }
      if (reply.end != Reply::End::returned) {
        const std::string errors = last_lines(call.process.errors());
        if (!errors.empty()) reply.message.append(": ").append(errors);
      }
      at = running_.erase(at);
    }
  }

  std::shared_ptr<const std::vector<Call::Parameter>> parameters_;
  CommandLine command_;
  std::map<std::int64_t, Running> running_;
};

}  // namespace

Caller program_caller(const std::vector<std::string>& words,
                      std::shared_ptr<const std::vector<Call::Parameter>> parameters) {
  return std::bind_front(&Programs::work, std::make_shared<Programs>(words, std::move(parameters)));
}

}  // namespace swarmfit::black_box
