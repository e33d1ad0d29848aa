// The page's style sheet and its elements.
#include "report/html.hpp"

#include <fmt/format.h>

namespace swarmfit::report {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --faint: #8884; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1, p { overflow-wrap: anywhere; }
h2 { margin-top: 2.2rem; font-size: 1.2rem; }
.scroll, pre { overflow-x: auto; }
pre { background: #8881; padding: 1rem; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .6rem; border-bottom: 1px solid var(--faint); text-align: left; }
.number { text-align: right; white-space: nowrap; }
figure { margin: 1.5rem 0; }
figcaption { font-size: .9rem; opacity: .75; }
.gallery { display: flex; flex-wrap: wrap; gap: 1rem; }
.gallery figure { margin: 0; width: var(--width); max-width: 100%; overflow-wrap: anywhere; }
.gallery svg { display: block; background: #8881; }
.gallery figcaption { font-size: .75rem; white-space: pre-line; }
svg { max-width: 100%; height: auto; }
.grid { stroke: var(--faint); }
.label { font-size: 12px; fill: currentColor; }
.series0 { color: #2b7bba; } .series1 { color: #e0801f; } .series2 { color: #1a9e77; }
.series3 { color: #c4569a; } .series4 { color: #8a72d6; } .series5 { color: #8c8c8c; }
</style>
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

HtmlPage::HtmlPage(std::string_view title) : markup_(kHead) {
  element("title", title);
  markup_ += "</head>\n<body>\n";
  element("h1", title);
}

void HtmlPage::table(const TextRows& rows, std::size_t text_columns) {
  markup_ += "<div class=\"scroll\"><table>\n";
  for (const std::vector<std::string>& row : rows) {
    markup_ += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      markup_ +=
          fmt::format("<{0}{1}>{2}</{0}>", &row == &rows.front() ? "th" : "td",
                      column < text_columns ? "" : " class=\"number\"", escape_html(row[column]));
    }
    markup_ += "</tr>\n";
  }
  markup_ += "</table></div>\n";
}

void HtmlPage::figure(const Svg& svg, std::string_view caption) {
  markup_ += "<figure>\n" + svg.markup;
  element("figcaption", caption);
  markup_ += "</figure>\n";
}

void HtmlPage::gallery(const std::vector<Figure>& figures, int width) {
  markup_ += fmt::format("<div class=\"gallery\" style=\"--width: {}px\">\n", width);
  for (const Figure& each : figures) figure(each.svg, each.caption);
  markup_ += "</div>\n";
}

void HtmlPage::element(std::string_view tag, std::string_view text) {
  markup_ += fmt::format("<{0}>{1}</{0}>\n", tag, escape_html(text));
}

}  // namespace swarmfit::report
