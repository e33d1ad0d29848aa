// A job as it was written: a tree of YAML in which every value knows where it came from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::job {

struct Node {
  // Every scalar is read as `text`. Printing also uses `plain`, for numbers and booleans, and
  // `formula`, for a text that may span lines.
  enum class Kind : std::uint8_t { empty, text, plain, formula, list, map };

  Kind kind = Kind::empty;
  std::string key;  // in its map
  std::string text;
  std::vector<Node> children;
  bool is_file = false;  // the text is a printed path

  std::string path;              // dotted, from the root
  std::string origin;            // job.yaml:12, or the flag that set it
  std::filesystem::path folder;  // what a file name here is relative to

  [[nodiscard]] const Node* find(std::string_view dotted) const;
  // The origin and the path: "job.yaml:12: fit.formula".
  [[nodiscard]] std::string place() const { return origin + ": " + path; }
  // Throws InputError with the origin, the key and the value before `cause`.
  [[noreturn]] void refuse(std::string_view cause) const;
};

// A value from the command line or the library. It wins over the job file and over earlier
// overrides.
struct Override {
  std::string key;       // dotted: swarm.particles
  std::string value;     // YAML, unless `literal`
  std::string origin;    // what messages call it: --device
  bool literal = false;  // the value is a path or other text, to be taken as it is
  std::optional<std::vector<std::string>> items = std::nullopt;  // a list of such, in its place
};

Node make_node(Node::Kind kind, std::string text = {});

Node read_tree(const std::filesystem::path& file);
void apply(const Override& change, Node& root);
std::string to_yaml(const Node& root);
std::string to_json(const Node& root);

}  // namespace swarmfit::job
