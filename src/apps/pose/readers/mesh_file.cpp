// Reads meshes and lists of vertices word by word.
#include <algorithm>

#include "apps/pose/readers/model_file.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kMostMeshMebibytes = 256;

// Calls `visit(line, number)` for each line of a text file, without its comment.
void for_each_line(const std::filesystem::path& file, const auto& visit) {
  const std::string text = formats::read_whole_text(file, kMostMeshMebibytes);
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = std::string_view(text).substr(start, end - start);
    visit(line.substr(0, line.find('#')), number);
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
}

// Takes the first word off the line. Empty at its end.
std::string_view take_word(std::string_view& line, std::string_view separators) {
  line.remove_prefix(std::min(line.find_first_not_of(separators), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(separators));
  line.remove_prefix(word.size());
  return word;
}

[[noreturn]] void refuse_word(const std::filesystem::path& file, std::size_t line,
                              std::string_view expected, std::string_view word) {
  refuse(fmt::format("{}:{}", file.string(), line), "expected {}, not {}", expected,
         word.empty() ? "the line's end" : "'" + excerpt(word) + "'");
}

}  // namespace

std::vector<Point3> read_vertices(const std::filesystem::path& file) {
  std::vector<Point3> vertices;
  for_each_line(file, [&](std::string_view line, std::size_t number) {
    if (take_word(line, " \t") != "v") return;
    for (double& coordinate : vertices.emplace_back()) {  // a weight or a colour may follow
      const std::string_view word = take_word(line, " \t");
      const std::optional<double> value = parse_number(word);
      if (!value) refuse_word(file, number, "a vertex's x, y and z, with decimal points", word);
      coordinate = *value;
    }
  });
  if (vertices.empty()) refuse(file.string(), "has no vertex, no line 'v X Y Z'");
  return vertices;
}

std::vector<int> read_vertex_list(const std::filesystem::path& file) {
  static constexpr std::string_view kGaps = " \t,;[]";
  std::vector<int> vertices;
  for_each_line(file, [&](std::string_view line, std::size_t number) {
    for (auto word = take_word(line, kGaps); !word.empty(); word = take_word(line, kGaps)) {
      const int vertex = parse_integer<int>(word).value_or(-1);
      if (vertex < 0) refuse_word(file, number, "a vertex's number, counted from 0", word);
      vertices.push_back(vertex);
    }
  });
  if (vertices.empty()) refuse(file.string(), "lists no vertex");
  return vertices;
}

}  // namespace swarmfit::pose::readers
