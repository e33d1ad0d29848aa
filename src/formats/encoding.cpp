// A stream that passes a file through iconv, a piece at a time.
#include "formats/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <utility>

#include "formats/input_file.hpp"
#include "formats/row_text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

Converter converter_from(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

class DecodedFile final : std::streambuf, public std::istream {
 public:
  DecodedFile(const std::filesystem::path& file, std::string encoding)
      : std::istream(this),
        name_(file.string()),
        encoding_(std::move(encoding)),
        file_(open_input(file)),
        converter_(converter_from(encoding_)) {
    exceptions(badbit);  // so that it passes on what `underflow` throws
  }

 private:
  using Traits = std::char_traits<char>;
  static constexpr std::size_t kBytesAtOnce = 1 << 16;

  Traits::int_type underflow() override {
    const std::size_t kept = bytes_.size();
    bytes_.resize(kBytesAtOnce);
    bytes_.resize(kept + read_bytes(file_, std::span(bytes_).subspan(kept), name_));
    char* from = bytes_.data();
    char* to = text_.data();
    std::size_t unread = bytes_.size();
    std::size_t room = text_.size();
    iconv(converter_.get(), &from, &unread, &to, &room);
    line_ += std::count(text_.data(), to, '\n');
    // A piece may end within a character, but then it has whole ones before that.
    if (to == text_.data() && unread > 0) {
      throw InputError(fmt::format("{}:{}: this is not {} text", name_, line_, encoding_));
    }
    bytes_.erase(0, bytes_.size() - unread);
    setg(text_.data(), text_.data(), to);
    return to == text_.data() ? Traits::eof() : Traits::to_int_type(text_[0]);
  }

  std::string name_;
  std::string encoding_;
  std::ifstream file_;
  Converter converter_;
  std::string bytes_;
  std::string text_ = std::string(kBytesAtOnce, '\0');
  std::size_t line_ = 1;
};

}  // namespace

// An empty name is the locale's encoding to iconv, and a slash starts its options.
bool is_encoding(const std::string& name) {
  return !name.empty() && name.find('/') == std::string::npos && converter_from(name);
}

bool is_utf8(std::string_view text) {
  return json_text(std::string(text)).find("\uFFFD") == std::string::npos;
}

std::unique_ptr<std::istream> open_text(const std::filesystem::path& file,
                                        const std::string& encoding) {
  if (file == kStandardInput) return std::make_unique<std::istream>(std::cin.rdbuf());
  if (encoding.empty()) return std::make_unique<std::ifstream>(open_input(file));
  return std::make_unique<DecodedFile>(file, encoding);
}

}  // namespace swarmfit::formats
