// Reads meshes and lists of vertices word by word.
#include "apps/pose/readers/mesh_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <string>
#include <string_view>

#include "base/text.hpp"
#include "formats/input_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kMostMeshMebibytes = 256;

// A text file as lines of words, without its comments.
class WordReader {
 public:
  WordReader(const std::filesystem::path& file, std::string_view separators)
      : name_(file.string()),
        text_(formats::read_whole_text(file, kMostMeshMebibytes)),
        separators_(separators) {}

  bool next_line() {
    if (next_ >= text_.size()) return false;
    const std::size_t end = std::min(text_.find_first_of("\r\n", next_), text_.size());
    rest_ = std::string_view(text_).substr(next_, end - next_);
    rest_ = rest_.substr(0, rest_.find('#'));
    next_ = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_;
    return true;
  }

  // Empty at the end of the line.
  std::string_view next_word() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(separators_), rest_.size()));
    const std::string_view word = rest_.substr(0, rest_.find_first_of(separators_));
    rest_.remove_prefix(word.size());
    return word;
  }

  [[noreturn]] void refuse(std::string_view expected, std::string_view word) const {
    throw InputError(fmt::format("{}:{}: expected {}, not {}", name_, line_, expected,
                                 word.empty() ? "the line's end" : "'" + excerpt(word) + "'"));
  }

 private:
  std::string name_;
  std::string text_;
  std::string_view separators_;
  std::string_view rest_;
  std::size_t next_ = 0;
  std::size_t line_ = 0;
};

}  // namespace

std::vector<Point3> read_vertices(const std::filesystem::path& file) {
  std::vector<Point3> vertices;
  for (WordReader reader(file, " \t"); reader.next_line();) {
    if (reader.next_word() != "v") continue;
    for (double& coordinate : vertices.emplace_back()) {  // a weight or a colour may follow
      const std::string_view word = reader.next_word();
      const std::optional<double> number = parse_number(word);
      if (!number) reader.refuse("a vertex's x, y and z, with decimal points", word);
      coordinate = *number;
    }
  }
  if (vertices.empty()) throw InputError(file.string() + ": has no vertex, no line 'v X Y Z'");
  return vertices;
}

std::vector<int> read_vertex_list(const std::filesystem::path& file) {
  std::vector<int> vertices;
  for (WordReader reader(file, " \t,;[]"); reader.next_line();) {
    for (std::string_view word = reader.next_word(); !word.empty(); word = reader.next_word()) {
      const int vertex = parse_integer<int>(word).value_or(-1);
      if (vertex < 0) reader.refuse("a vertex's number, counted from 0", word);
      vertices.push_back(vertex);
    }
  }
  if (vertices.empty()) throw InputError(file.string() + ": lists no vertex");
  return vertices;
}

}  // namespace swarmfit::pose::readers
