// The .npy format: a magic string, a version, a header in Python's syntax, and then the raw values.
#include "formats/npy_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "formats/input_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kDamagedHeader = "the .npy header is damaged";
constexpr std::string_view kCutShort = "this is not a whole .npy file";
// Small enough to stay in the cache between being read and being converted.
constexpr std::size_t kNpyPieceBytes = std::size_t{1} << 17;

// Reads the header, which is a Python dictionary. Its brackets give the structure, so commas and
// blanks are skipped.
class PythonLiteral {
 public:
  PythonLiteral(std::string_view text, const NpyFile& file) : rest_(text), file_(file) {}

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" ,:\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) file_.refuse(kDamagedHeader);
  }

  std::string_view text() {
    const bool single = take("'");
    if (!single) expect("\"");
    const std::string_view text = rest_.substr(0, rest_.find(single ? '\'' : '"'));
    rest_.remove_prefix(text.size());
    expect(single ? "'" : "\"");
    return text;
  }

  std::vector<std::size_t> sizes() {
    std::vector<std::size_t> sizes;
    expect("(");
    while (!take(")")) {
      const auto [stop, error] = std::from_chars(rest_.begin(), rest_.end(), sizes.emplace_back());
      if (error != std::errc{}) file_.refuse(kDamagedHeader);
      rest_.remove_prefix(stop - rest_.begin());
      take("L");  // Python 2
    }
    return sizes;
  }

 private:
  std::string_view rest_;
  const NpyFile& file_;
};

}  // namespace

bool is_numpy_file(const std::filesystem::path& file) {
  const std::string extension = lowercase(file.extension().string());
  if (extension == ".npy" || extension == ".npz") return true;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return false;  // a pipe is read only once
  std::string start(kNpyMagic.size(), '\0');
  std::ifstream stream = open_input(file);
  read_bytes(stream, start, file.string());
  return start == kNpyMagic;
}

NpyFile::NpyFile(const std::filesystem::path& file)
    : name_(file.string()), file_(std::in_place, file) {
  if (std::error_code ignored; std::filesystem::is_other(file, ignored)) {
    refuse("an array must be a file, not a pipe");
  }
  parse_header(read_header());
  for (NpyField& field : fields_) field.step = item_size_;
  require_whole();
}

NpyFile::NpyFile(std::string name, const MemoryArray& array)
    : name_(std::move(name)), memory_(array), shape_(array.shape) {
  add_field("", array.type);
  fields_.front().step = item_size_;
}

void NpyFile::refuse(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", name_, cause));
}

std::string NpyFile::read_exactly(std::size_t place, std::size_t count) const {
  std::string bytes(count, '\0');
  if (file_.value().read(place, bytes) < count) refuse(kCutShort);
  return bytes;
}

std::string NpyFile::read_header() {
  constexpr std::uint32_t kLongestHeader = 65'535;
  const std::string start = read_exactly(0, kNpyMagic.size() + 2);
  if (start.starts_with("PK")) refuse("this is an archive; save each array with numpy.save");
  if (!start.starts_with(kNpyMagic)) refuse("this is not a .npy file");
  const bool first_version = start[kNpyMagic.size()] == 1;
  const std::string length_bytes = read_exactly(start.size(), first_version ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > kLongestHeader) refuse(kDamagedHeader);
  data_start_ = start.size() + length_bytes.size() + length;
  return read_exactly(data_start_ - length, length);
}

void NpyFile::parse_header(std::string_view header) {
  constexpr std::string_view kNested = "a field holds an array or other fields; save it by itself";
  PythonLiteral literal(header, *this);
  bool has_shape = false;
  literal.expect("{");
  while (!literal.take("}")) {
    const std::string_view key = literal.text();
    if (key == "shape") {
      shape_ = literal.sizes();
      has_shape = true;
    } else if (key == "fortran_order") {
      fortran_order_ = literal.take("True");
      if (!fortran_order_) literal.expect("False");
    } else if (key != "descr" || item_size_ > 0) {
      refuse(kDamagedHeader);
    } else if (literal.take("[")) {
      is_structured_ = true;
      while (!literal.take("]")) {
        literal.expect("(");
        const std::string_view name = literal.text();
        if (literal.take("[")) refuse(kNested);
        add_field(name, literal.text());
        if (!literal.take(")")) refuse(kNested);
      }
    } else {
      add_field("", literal.text());
    }
  }
  if (!has_shape || fields_.empty()) refuse(kDamagedHeader);
}

void NpyFile::add_field(std::string_view name, std::string_view code) {
  const std::optional<NpyType> type = NpyType::parse(code);
  if (!type) {
    refuse(fmt::format("cannot read an array of type '{}'; save it with .astype('float32'){}",
                       excerpt(code), is_structured_ ? ", and its texts with .astype(str)" : ""));
  }
  const bool is_padding = is_structured_ && name.empty();
  if (!is_padding)
    fields_.push_back({.name = std::string(name), .type = *type, .offset = item_size_});
  item_size_ += type->size();
}

void NpyFile::require_whole() {
  if (std::ranges::count(shape_, 0) > 0) return;
  // Multiplying the sizes could overflow, so this divides by them.
  const std::size_t stored = (file_.value().size() - data_start_) / item_size_;
  std::size_t copies = stored;
  for (const std::size_t size : shape_) copies /= size;
  if (copies > 0) return;
  refuse(fmt::format("the file is cut short: it holds {} values of an array of shape ({})", stored,
                     fmt::join(shape_, ", ")));
}

void NpyFile::require_numbers(const NpyField& field) const {
  if (field.type.is_number()) return;
  refuse(fmt::format("cannot read {} of type '{}' as numbers; save it with .astype('float64')",
                     is_structured_ ? "the field " + excerpt(field.name) : "an array",
                     excerpt(field.type.code())));
}

std::string NpyFile::read_elements(const NpyField& field, std::size_t first,
                                   std::size_t count) const {
  const std::size_t size = field.type.size();
  if (memory_) return memory_->read(first * size, count * size);
  const std::size_t piece = std::max<std::size_t>(kNpyPieceBytes / field.step, 1);
  const auto read_piece = [&](std::size_t start, std::size_t values) {
    return read_exactly(data_start_ + field.offset + start * field.step,
                        (values - 1) * field.step + size);
  };
  if (field.step == size && count > 0) return read_piece(first, count);
  std::string elements(count * size, '\0');
  for (std::size_t done = 0; done < count; done += piece) {
    const std::size_t values = std::min(piece, count - done);
    const std::string bytes = read_piece(first + done, values);
    for (std::size_t i = 0; i < values; ++i) {
      std::memcpy(&elements[(done + i) * size], &bytes[i * field.step], size);
    }
  }
  return elements;
}

void NpyFile::count_from_earliest(NpyField& field, std::size_t count) const {
  const std::size_t piece = kNpyPieceBytes / field.type.size() + 1;
  for (std::size_t first = 0; first < count; first += piece) {
    field.type.include_in_origin(read_elements(field, first, std::min(piece, count - first)));
  }
}

Elements NpyFile::elements(const NpyField& field, std::size_t first, std::size_t count) const {
  const std::size_t start = first * field.step;
  const auto read = [this, start](std::size_t place, std::span<char> into) {
    if (memory_) {
      std::memcpy(into.data(), memory_->bytes + start + place, into.size());
    } else if (file_.value().read(data_start_ + start + place, into) < into.size()) {
      refuse(kCutShort);
    }
  };
  return {field.type.kind(), field.type.size(), count,
          memory_ && memory_->download ? memory_->bytes + start : nullptr, read};
}

void NpyFile::read_numbers(const NpyField& field, std::size_t first, std::size_t count,
                           double* into, std::size_t stride) const {
  require_numbers(field);
  if (memory_ && !memory_->download) {
    field.type.widen(memory_->bytes + first * item_size_, count, into, stride);
    return;
  }
  const std::size_t piece = kNpyPieceBytes / field.type.size();
  for (std::size_t done = 0; done < count; done += piece) {
    const std::size_t values = std::min(piece, count - done);
    field.type.widen(read_elements(field, first + done, values).data(), values,
                     into + done * stride, stride);
  }
}

}  // namespace swarmfit::formats
