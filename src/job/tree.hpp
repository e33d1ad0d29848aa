// A job as it was written, before it means anything: YAML with the origin of every value.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "job/job.hpp"

namespace swarmfit::job {

struct Node {
  // Reading gives `text` for every scalar. `plain` marks printed numbers and booleans, and
  // `formula` a printed text that has lines of its own.
  enum class Kind : std::uint8_t { empty, text, plain, formula, list, map };

  Kind kind = Kind::empty;
  std::string key;  // in its map
  std::string text;
  std::vector<Node> children;

  std::string path;              // dotted, from the root
  std::string origin;            // job.yaml:12, or the flag that set it
  std::filesystem::path folder;  // what a file name here is relative to

  [[nodiscard]] const Node* find(std::string_view dotted) const;
  // The origin and the path: "job.yaml:12: fit.formula".
  [[nodiscard]] std::string place() const { return origin + ": " + path; }
  // Throws InputError with the origin, the key and the value before `cause`.
  [[noreturn]] void refuse(std::string_view cause) const;
};

Node make_node(Node::Kind kind, std::string text = {});

Node read_tree(const std::filesystem::path& file);
void apply(const Override& change, Node& root);
std::string to_yaml(const Node& root);

// Every value of a job under its key. The JSON output prints the same tree as `job_to_yaml`.
Node job_to_tree(Job job);

}  // namespace swarmfit::job
