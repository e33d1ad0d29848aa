// Builds the tree from nlohmann's SAX events, with limits on its depth and size.
#include "formats/json_tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.hpp"
#include "formats/broken_rows.hpp"
#include "formats/cells.hpp"
#include "formats/input_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

// These bound the stack and the memory that a wrong file can take.
constexpr std::size_t kMostLevels = 32;
constexpr std::size_t kMostValues = 5'000'000;

class TreeBuilder final : public nlohmann::json::json_sax_t {
 public:
  TreeBuilder(std::string name, Json& root) : name_(std::move(name)), root_(&root) {}

  bool null() override { return add_number(kMissing, ""); }
  bool boolean(bool value) override { return add_number(value ? 1 : 0, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override {
    return add_number(static_cast<double>(value), std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return add_number(static_cast<double>(value), std::to_string(value));
  }
  bool number_float(number_float_t value, const string_t& text) override {
    return add_number(value, text);
  }
  bool string(string_t& text) override {
    // Some writers quote their numbers.
    if (const auto number = cell_number(text, '.')) return add_number(*number, text);
    add().text = text;
    return true;
  }
  bool binary(binary_t& /*bytes*/) override { refuse("JSON text cannot hold binary values"); }

  bool key(string_t& text) override {
    key_ = lowercase(text);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // The library's message starts with an error code and ends with raw input. Both are left out.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    refuse(fmt::format("not valid JSON: {:.200}", cause.substr(0, cause.find("; last read"))));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", name_, cause));
  }

  Json& add() {
    if (open_.empty()) return *root_;
    if (++values_ > kMostValues)
      refuse(fmt::format("more values than the limit of {}", kMostValues));
    Json& value = open_.back()->children.emplace_back();
    value.key = std::exchange(key_, {});
    return value;
  }

  bool add_number(double number, std::string_view text) {
    if (!open_.empty() && open_.back()->is_list) {
      open_.back()->numbers.push_back(number);
    } else {
      Json& value = add();
      value.number = number;
      value.text = text;
    }
    return true;
  }

  bool open(bool is_list) {
    if (open_.size() == kMostLevels)
      refuse(fmt::format("nested deeper than the limit of {} levels", kMostLevels));
    open_.push_back(&add());
    open_.back()->is_list = is_list;
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  std::string name_;
  Json* root_;
  std::vector<Json*> open_;  // only the last one grows, so the pointers stay valid
  std::string key_;
  std::size_t values_ = 0;
};

}  // namespace

std::string with_null_for_no_number(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    std::size_t word = 0;
    for (const std::string_view each : {"NaN", "Infinity", "-Infinity"}) {
      if (!in_string && text.starts_with(each)) word = each.size();
    }
    const std::string_view token = text.substr(0, text.front() == '\\' ? 2 : 1);
    if (token == "\"") in_string = !in_string;
    json += word > 0 ? "null" : token;
    text.remove_prefix(word > 0 ? word : token.size());
  }
  return json;
}

const Json* Json::find(std::string_view name) const {
  const auto member = std::ranges::find(children, name, &Json::key);
  return member == children.end() ? nullptr : &*member;
}

const Json& Json::operator[](std::string_view name) const {
  static const Json kAbsent;
  const Json* const member = find(name);
  return member == nullptr ? kAbsent : *member;
}

Json read_json(const std::filesystem::path& file, std::size_t most_mebibytes) {
  Json root;
  TreeBuilder builder(file.string(), root);
  std::string text = read_whole_text(file, most_mebibytes);
  if (text.find("NaN") != std::string::npos) text = with_null_for_no_number(text);
  nlohmann::json::sax_parse(text, &builder);
  return root;
}

}  // namespace swarmfit::formats
