// Between text and the tree. Reading YAML has limits on size, and advice on common mistakes.
#include "job/tree.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "formats/input_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {
namespace {

// Far above any real job. They bound the time and the memory that a wrong file can take.
constexpr std::size_t kLargestJob = std::size_t{256} * 1024;
constexpr std::size_t kMostValues = 50'000;
constexpr int kDeepest = 16;

std::string join_keys(std::string_view parent, std::string_view key) {
  return parent.empty() ? excerpt(key) : fmt::format("{}.{}", parent, excerpt(key));
}

constexpr std::string_view kQuoteIt =
    "put the formula in quotes, or write a block list, with each item on a line after '- '";

// Advice on the usual mistakes in YAML, chosen by where the parser stopped.
std::string advice_on_syntax(const std::string& text, const YAML::Mark& mark) {
  if (text.find("\n\t") != std::string::npos) return " (indent with spaces, not tabs)";
  if (mark.pos <= 0 || std::cmp_greater_equal(mark.pos, text.size())) return {};
  if (text[mark.pos] == '[') {
    return fmt::format(" (an index such as x[0] cannot stand inside [...] or {{...}}: {})",
                       kQuoteIt);
  }
  const std::size_t start = text.rfind('\n', mark.pos - 1) + 1;
  const std::string_view line =
      std::string_view(text).substr(start, text.find('\n', start) - start);
  const bool special = line.find_first_of("`^*") != std::string_view::npos;
  return special ? " (put a formula in quotes if it starts with `, [, * or '- ')" : "";
}

// Text that is copied from a web page has no-break spaces. Between two words of a name one may be
// meant, and anywhere else it is a blank.
std::string with_plain_blanks(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  constexpr std::string_view kAroundWords = " \t\r\n:,-[]{}#";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string_view::npos;) {
    plain += text.substr(0, at);
    text.remove_prefix(at + kNoBreakSpace.size());
    const bool is_in_name = !plain.empty() && !text.empty() && !text.starts_with(kNoBreakSpace) &&
                            kAroundWords.find(plain.back()) == std::string_view::npos &&
                            kAroundWords.find(text.front()) == std::string_view::npos;
    plain += is_in_name ? kNoBreakSpace : " ";
  }
  return plain += text;
}

std::ptrdiff_t open_parentheses(const YAML::Node& yaml) {
  if (!yaml.IsScalar() || yaml.Tag() != "?") return 0;  // the tag of a scalar without quotes
  return std::ranges::count(yaml.Scalar(), '(') - std::ranges::count(yaml.Scalar(), ')');
}

// Copies yaml-cpp's graph into a tree. The size is limited here, because aliases can make a small
// file expand without bound.
class TreeBuilder {
 public:
  // Messages name `source`, and for a file also the line.
  TreeBuilder(std::string source, bool is_file) : source_(std::move(source)), is_file_(is_file) {}

  Node build(const std::string& text, const std::string& path) {
    text_ = text;
    try {
      const YAML::Node root = YAML::Load(text);
      refuse_second_document(text, root.Mark());
      return copy(root, path, root.Mark(), 0);
    } catch (const YAML::Exception& error) {
      refuse(error.mark, fmt::format("this is not valid YAML: {}{}", excerpt(error.msg),
                                     advice_on_syntax(text, error.mark)));
    }
  }

 private:
  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    return is_file_ && !mark.is_null() ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  [[noreturn]] void refuse(const YAML::Mark& mark, std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", place(mark), cause));
  }

  // yaml-cpp would silently ignore a second document.
  void refuse_second_document(const std::string& text, const YAML::Mark& first) const {
    const std::size_t marker = text.find("\n---", first.pos);
    if (marker == std::string::npos || YAML::Load(text.substr(marker)).IsNull()) return;
    YAML::Mark mark;
    mark.line = static_cast<int>(std::ranges::count(text.substr(0, marker + 1), '\n'));
    refuse(mark, "a second YAML document starts here; a file holds one job");
  }

  // Inside [...] and {...}, YAML cuts a formula such as max(a, b) in two at the comma.
  void refuse_cut_formula(const YAML::Node& flow, const std::string& path) const {
    std::vector<YAML::Node> parts;
    for (const auto& entry : flow) {
      if (flow.IsMap()) parts.push_back(entry.first);
      parts.push_back(flow.IsMap() ? entry.second : entry);
    }
    const auto opens = [](const YAML::Node& part) { return open_parentheses(part) > 0; };
    const auto closes = [](const YAML::Node& part) { return open_parentheses(part) < 0; };
    const auto start = std::ranges::find_if(parts, opens);
    if (std::none_of(start, parts.end(), closes)) return;
    refuse(start->Mark(), fmt::format("{}: YAML ends the item at the comma after '{}'; {}", path,
                                      excerpt(start->Scalar()), kQuoteIt));
  }

  // yaml-cpp drops the text of a key that is spelt `null`, but here that is a name like any other.
  std::string key_text(const YAML::Node& key) {
    const std::size_t start = std::min<std::size_t>(key.Mark().pos, text_.size());
    const std::string_view word = text_.substr(start, 4);
    return key.IsNull() && lowercase(word) == "null" ? std::string(word) : count_text(key);
  }

  const std::string& count_text(const YAML::Node& scalar) {
    bytes_ += scalar.Scalar().size();
    return scalar.Scalar();
  }

  Node copy(const YAML::Node& yaml, const std::string& path, const YAML::Mark& mark, int depth) {
    if (++values_ > kMostValues || bytes_ > kLargestJob || depth > kDeepest) {
      refuse(mark, fmt::format("with its aliases expanded, the job is over the limit of {} KiB, {} "
                               "values or {} levels",
                               kLargestJob / 1024, kMostValues, kDeepest));
    }
    Node node;
    node.path = path;
    node.origin = place(mark);
    node.folder = folder_;
    if (yaml.Style() == YAML::EmitterStyle::Flow) refuse_cut_formula(yaml, path);
    if (yaml.IsScalar()) {
      node.kind = Node::Kind::text;
      node.text = count_text(yaml);
    } else if (yaml.IsSequence()) {
      node.kind = Node::Kind::list;
      for (const auto& item : yaml) {
        node.children.push_back(copy(item, path, item.IsNull() ? mark : item.Mark(), depth + 1));
      }
    } else if (yaml.IsMap()) {
      node.kind = Node::Kind::map;
      copy_entries(yaml, node, depth + 1);
    }
    return node;
  }

  void copy_entries(const YAML::Node& yaml, Node& map, int depth) {
    std::set<std::string> keys;
    for (const auto& entry : yaml) {
      const YAML::Mark mark = entry.first.Mark();
      const std::string key = key_text(entry.first);
      if (key == "<<") continue;
      const std::string path = join_keys(map.path, key);
      if (!keys.insert(key).second) {
        refuse(mark, fmt::format("{} is given twice, first at {}", path,
                                 std::ranges::find(map.children, key, &Node::key)->origin));
      }
      map.children.push_back(copy(entry.second, path, mark, depth));
      map.children.back().key = key;
    }
    for (const auto& entry : yaml) {
      if (entry.first.Scalar() != "<<") continue;
      merge(copy(entry.second, map.path, entry.first.Mark(), depth), keys, map);
    }
  }

  // YAML's `<<` adds the entries of other maps. A key that is there already wins.
  static void merge(Node other, std::set<std::string>& keys, Node& map) {
    if (other.kind != Node::Kind::map && other.kind != Node::Kind::list) {
      other.refuse("<< takes a map, as in <<: *name");
    }
    for (Node& child : other.children) {
      if (other.kind == Node::Kind::list) {
        merge(std::move(child), keys, map);
      } else if (keys.insert(child.key).second) {
        map.children.push_back(std::move(child));
      }
    }
  }

  std::string_view text_;
  std::string source_;
  bool is_file_;
  std::filesystem::path folder_ = std::filesystem::path(is_file_ ? source_ : "").parent_path();
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

// Removes the first key of a dotted path, and returns it.
std::string_view pop_key(std::string_view& dotted) {
  const std::string_view key = dotted.substr(0, dotted.find('.'));
  dotted.remove_prefix(std::min(key.size() + 1, dotted.size()));
  return key;
}

// Makes `parent` a map and gives it the key, if need be.
Node& child_for(Node& parent, std::string_view key, const std::string& origin) {
  if (parent.kind != Node::Kind::map) {
    parent.kind = Node::Kind::map;
    parent.origin = origin;
    parent.text.clear();
    parent.children.clear();
  }
  const auto known = std::ranges::find(parent.children, key, &Node::key);
  if (known != parent.children.end()) return *known;
  Node& child = parent.children.emplace_back();
  child.key = key;
  child.path = join_keys(parent.path, key);
  return child;
}

// Whether the text reads back unchanged from a `|` block, apart from a final line break.
bool suits_a_block(std::string_view text) {
  const auto is_plain = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  return text.find('\n') != std::string_view::npos && text.front() > ' ' &&
         std::ranges::all_of(text, is_plain);
}

void emit(const Node& node, YAML::Emitter& out) {
  if (node.kind == Node::Kind::map) {
    if (node.children.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const Node& child : node.children) emit(child, out << child.key);
    out << YAML::EndMap;
  } else if (node.kind == Node::Kind::list) {
    const auto is_long = [](const Node& item) { return item.kind == Node::Kind::formula; };
    out << (std::ranges::any_of(node.children, is_long) ? YAML::Block : YAML::Flow);
    out << YAML::BeginSeq;
    for (const Node& child : node.children) emit(child, out);
    out << YAML::EndSeq;
  } else {
    if (node.kind == Node::Kind::formula && suits_a_block(node.text)) out << YAML::Literal;
    out << node.text;
  }
}

using Json = nlohmann::ordered_json;

Json json_of(const Node& node) {
  if (node.kind == Node::Kind::text || node.kind == Node::Kind::formula) return node.text;
  if (node.kind == Node::Kind::plain) return Json::parse(node.text, nullptr, false);
  Json json = node.kind == Node::Kind::map ? Json::object() : Json::array();
  for (const Node& child : node.children) {
    (json.is_object() ? json[child.key] : json.emplace_back()) = json_of(child);
  }
  return json;
}

std::string shown_value(const Node& node) {
  if (node.kind != Node::Kind::list) return node.text;
  return fmt::format("[{}]", fmt::join(node.children | std::views::transform(&Node::text), ", "));
}

}  // namespace

const Node* Node::find(std::string_view dotted) const {
  if (dotted.empty()) return this;
  const auto child = std::ranges::find(children, pop_key(dotted), &Node::key);
  return child == children.end() ? nullptr : child->find(dotted);
}

void Node::refuse(std::string_view cause) const {
  const std::string value = excerpt(shown_value(*this));
  const std::string subject =
      value.empty() || path.empty() || value == path ? path : path + " = " + value;
  throw InputError(fmt::format("{}: {}{}{}", origin, subject, subject.empty() ? "" : ": ", cause));
}

Node make_node(Node::Kind kind, std::string text) {
  Node node;
  node.kind = kind;
  node.text = std::move(text);
  return node;
}

Node read_tree(const std::filesystem::path& file) {
  std::ifstream stream = formats::open_input(file);
  std::string bytes(kLargestJob + 1, '\0');
  bytes.resize(formats::read_bytes(stream, bytes, file.string()));
  if (bytes.size() > kLargestJob) {
    throw InputError(fmt::format("{}: a job is a YAML file of at most {} KiB", file.string(),
                                 kLargestJob / 1024));
  }
  Node root = TreeBuilder(file.string(), true)
                  .build(with_plain_blanks(formats::text_of(bytes, file.string())), "");
  root.origin = file.string();
  if (root.kind != Node::Kind::map && root.kind != Node::Kind::empty) {
    root.refuse("this is not a job: expected YAML keys such as pose, minimize or fit");
  }
  return root;
}

void apply(const Override& change, Node& root) {
  if (change.key.empty() || std::ranges::count(change.key, '.') >= kDeepest) {
    throw InputError(fmt::format("{}: expected a key such as swarm.particles", change.origin));
  }
  Node* target = &root;
  for (std::string_view rest = change.key; !rest.empty();) {
    target = &child_for(*target, pop_key(rest), change.origin);
  }
  Node value = change.literal ? make_node(Node::Kind::text, change.value)
                              : TreeBuilder(change.origin, false).build(change.value, target->path);
  value.key = target->key;
  value.path = target->path;
  value.origin = change.origin;
  if (change.items) {
    const Node item = value;
    value.kind = Node::Kind::list;
    value.text.clear();
    for (const std::string& text : *change.items) value.children.emplace_back(item).text = text;
  }
  *target = std::move(value);
}

std::string to_yaml(const Node& root) {
  YAML::Emitter out;
  emit(root, out);
  return std::string(out.c_str()) + '\n';
}

std::string to_json(const Node& root) {
  return json_of(root).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace swarmfit::job
