// What a program is given for a call, and how its answer is read.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "swarmfit/calls.hpp"

namespace swarmfit::black_box {

// A program's words, in which {name} stands for a parameter's value.
class CommandLine {
 public:
  // Throws InputError.
  CommandLine(std::span<const std::string> words, std::span<const Call::Parameter> parameters);

  [[nodiscard]] bool needs_scratch() const { return needs_scratch_; }
  [[nodiscard]] std::vector<std::string> words(std::span<const double> values,
                                               const std::string& scratch) const;

 private:
  // A text, and then the scratch folder, or some of a parameter's values, or nothing.
  struct Piece {
    std::string text;
    bool is_scratch = false;
    const Call::Parameter* parameter = nullptr;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  [[nodiscard]] std::optional<Piece> place_named(std::string_view name) const;
  std::vector<Piece> parse(std::string_view word);

  std::span<const Call::Parameter> parameters_;
  std::vector<std::vector<Piece>> words_;
  bool needs_scratch_ = false;
};

// An object with a member for each parameter, on one line.
std::string values_as_json(std::span<const double> values,
                           std::span<const Call::Parameter> parameters);

// From the last filled line. If that is neither a number nor a JSON object, the reply has failed.
Reply read_reply(std::string_view output);
// The last few that are filled, joined into one.
std::string last_lines(std::string_view text);

}  // namespace swarmfit::black_box
