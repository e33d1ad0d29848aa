// Converts each of NumPy's element types, in either byte order, to a double or to text.
#include "formats/npy_type.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>

namespace swarmfit::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Number>
Number native_value(Number number) {
  return number;
}

float native_value(Eigen::half half) { return static_cast<float>(half); }

template <class Number>
auto load_element(const char* bytes, bool swapped) {
  std::array<char, sizeof(Number)> own{};
  std::memcpy(own.data(), bytes, own.size());
  if (swapped) std::ranges::reverse(own);
  return native_value(std::bit_cast<Number>(own));
}

std::string utf8_of(const char* bytes, std::size_t characters, bool swapped) {
  std::u32string text;
  for (std::size_t i = 0; i < characters; ++i) {
    const char32_t c = load_element<char32_t>(bytes + 4 * i, swapped);
    if (c == 0) break;
    text += c > 0x10FFFF || (c >= 0xD800 && c < 0xE000) ? U'\uFFFD' : c;
  }
  return std::filesystem::path(text).string();  // converts UTF-32 to UTF-8
}

}  // namespace

template <class Number>
void NpyType::adopt(std::string_view name) {
  if (std::string_view(code_).substr(1) != name || size_ != sizeof(Number)) return;
  widen_ = [](const char* bytes, bool swapped, std::size_t count, double* into, std::size_t step) {
    const auto widen_all = [&](bool swap) {
      for (std::size_t i = 0; i < count; ++i) {
        into[i * step] =
            static_cast<double>(load_element<Number>(bytes + i * sizeof(Number), swap));
      }
    };
    swapped ? widen_all(true) : widen_all(false);
  };
  print_ = [](const char* bytes, bool swapped) {
    return fmt::format("{}", +load_element<Number>(bytes, swapped));
  };
}

std::optional<NpyType> NpyType::parse(std::string_view code) {
  constexpr std::string_view kOrders = "<>|=";
  constexpr std::string_view kKinds = "biufcmMSUV";
  std::uint32_t length = 0;
  if (code.size() < 3 || kOrders.find(code[0]) == std::string_view::npos ||
      kKinds.find(code[1]) == std::string_view::npos ||
      std::from_chars(code.begin() + 2, code.end(), length).ec != std::errc{} || length == 0) {
    return std::nullopt;
  }
  NpyType type;
  type.code_ = code;
  type.kind_ = code[1];
  type.swapped_ = code[0] == '>';
  type.size_ = std::size_t{length} * (type.kind_ == 'U' ? 4 : 1);
  type.adopt<std::uint8_t>("b1");
  type.adopt<std::int8_t>("i1");
  type.adopt<std::uint8_t>("u1");
  type.adopt<std::int16_t>("i2");
  type.adopt<std::uint16_t>("u2");
  type.adopt<std::int32_t>("i4");
  type.adopt<std::uint32_t>("u4");
  type.adopt<std::int64_t>("i8");
  type.adopt<std::uint64_t>("u8");
  type.adopt<Eigen::half>("f2");
  type.adopt<float>("f4");
  type.adopt<double>("f8");
  return type;
}

std::string NpyType::text(const char* bytes) const {
  if (is_number()) return print_(bytes, swapped_);
  if (kind_ == 'U') return utf8_of(bytes, size_ / 4, swapped_);
  return {bytes, std::find(bytes, bytes + size_, '\0')};
}

}  // namespace swarmfit::formats
