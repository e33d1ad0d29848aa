// Builds an HTML page that needs no other file. All text is escaped, so no input can add markup.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace swarmfit::report {

// Safe between tags and inside quoted attributes.
std::string escape_html(std::string_view text);

// Markup, as opposed to text. The page styles the classes `grid`, `label`, and `series0` to
// `series5`, which set `currentColor`.
struct Svg {
  std::string markup;
};

struct Figure {
  Svg svg;
  std::string caption;
};

class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title);

  void heading(std::string_view text) { element("h2", text); }
  void paragraph(std::string_view text) { element("p", text); }
  void preformatted(std::string_view text) { element("pre", text); }
  // The first row names the columns. The first `text_columns` are set to the left, and the others,
  // as numbers, to the right.
  void table(const TextRows& rows, std::size_t text_columns = 1);
  void figure(const Svg& svg, std::string_view caption);
  // Small figures, side by side, each `width` pixels wide.
  void gallery(const std::vector<Figure>& figures, int width);

  [[nodiscard]] std::string markup() const { return markup_ + "</body>\n</html>\n"; }

 private:
  void element(std::string_view tag, std::string_view text);

  std::string markup_;
};

}  // namespace swarmfit::report
