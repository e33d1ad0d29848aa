// Results as NumPy's .npz, which is a zip archive with a .npy file for each column. Rows arrive in
// blocks and the archive needs whole columns, so the blocks wait in a temporary file beside it.
#include <fmt/format.h>
#include <minizip/zip.h>

#include <algorithm>
#include <cerrno>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

#include "formats/input_file.hpp"
#include "formats/result_writer.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Bytes that are not UTF-8 become U+FFFD, as in JSON.
std::string valid_utf8(const std::string& text) {
  return nlohmann::json::parse(json_text(text)).get<std::string>();
}

std::u32string utf32_of(const std::string& text) {
  return std::filesystem::path(valid_utf8(text)).u32string();
}

// The format's version 1.0, whose values start at a multiple of 64 bytes.
std::string npy_header(const std::string& type, std::size_t rows) {
  constexpr std::size_t kSize = 128;
  std::string header("\x93NUMPY\x01\x00\x76\x00", 10);  // 0x76 bytes follow
  header += fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, rows);
  header.resize(kSize - 1, ' ');
  return header + '\n';
}

// Its members are not compressed, and have no date, so that a job always gives the same bytes.
class ZipArchive {
 public:
  ZipArchive(const std::filesystem::path& file, std::string name)
      : name_(std::move(name)), zip_(zipOpen64(file.c_str(), APPEND_STATUS_CREATE)) {
    check(zip_ ? ZIP_OK : ZIP_ERRNO);
  }

  void open_member(std::string name) {
    constexpr unsigned kUtf8Name = 1U << 11U;
    constexpr zip_fileinfo kInfo{{0, 0, 0, 1, 0, 1980}, 0, 0, 0};
    // A slash would make a folder of a name from the user's model.
    std::ranges::replace_if(name, [](char c) { return c == '/' || c == '\\'; }, '_');
    check(zipOpenNewFileInZip4_64(zip_.get(), valid_utf8(name).c_str(), &kInfo, nullptr, 0, nullptr,
                                  0, nullptr, 0, 0, 0, 0, 0, 0, nullptr, 0, 0, kUtf8Name, 1));
  }

  void write(const auto& values) {
    check(zipWriteInFileInZip(zip_.get(), values.data(), values.size() * sizeof(values[0])));
  }
  void close_member() { check(zipCloseFileInZip(zip_.get())); }
  void close() { check(zipClose(zip_.release(), nullptr)); }

 private:
  struct Close {
    void operator()(zipFile zip) const { zipClose(zip, nullptr); }
  };

  void check(int status) const {
    if (status == ZIP_OK) return;
    throw MachineError(
        fmt::format("cannot write {}: {}", name_, std::generic_category().message(errno)));
  }

  std::string name_;
  std::unique_ptr<void, Close> zip_;
};

class NpzWriter final : public ResultWriter {
 public:
  NpzWriter(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs)
      : ResultWriter(path, inputs), name_(path.string()), spool_(path, inputs) {}

  void begin(const Table& no_rows) override {
    for (const Column& column : no_rows.columns())
      arrays_.push_back({column.name, column.is_text(), 1, {}});
  }

  void write(const Table& block) override {
    rows_ += block.rows();
    auto array = arrays_.begin();
    for (const Column& column : block.columns()) {
      std::string texts;
      for (const std::string& text : column.texts) {
        array->width = std::max(array->width, is_ascii(text) ? text.size() : utf32_of(text).size());
        texts.append(text, 0, text.find('\0')).push_back('\0');
      }
      const std::string_view bytes =
          column.is_text() ? texts
                           : std::string_view(reinterpret_cast<const char*>(column.numbers.data()),
                                              std::span(column.numbers).size_bytes());
      spool_.write(bytes);
      (array++)->blocks.emplace_back(std::exchange(spooled_, spooled_ + bytes.size()),
                                     bytes.size());
    }
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    spool_.flush();
    const RandomAccessFile spool(spool_.temporary());
    ZipArchive archive(file_.temporary(), name_);
    std::string bytes;
    for (const Array& array : arrays_) {
      archive.open_member(array.name + ".npy");
      archive.write(npy_header(array.is_text ? fmt::format("<U{}", array.width) : "<f8", rows_));
      for (const auto& [place, size] : array.blocks) {
        bytes.resize(size);
        if (spool.read(place, bytes) < size) throw MachineError("cannot write " + name_);
        array.is_text ? write_texts(bytes, array.width, archive) : archive.write(bytes);
      }
      archive.close_member();
    }
    archive.close();
    return ResultWriter::finish(summary);
  }

 private:
  struct Array {
    std::string name;
    bool is_text = false;
    std::size_t width = 1;                                    // in characters
    std::vector<std::pair<std::size_t, std::size_t>> blocks;  // their places and sizes in the spool
  };

  static void write_texts(std::string_view texts, std::size_t width, ZipArchive& archive) {
    constexpr std::size_t kCharactersAtOnce = 1 << 16;
    std::u32string cells;
    while (!texts.empty()) {
      const std::string_view text = texts.substr(0, texts.find('\0'));
      texts.remove_prefix(text.size() + 1);
      const std::size_t start = cells.size();
      cells.resize(start + width);
      if (is_ascii(text)) {
        std::ranges::copy(text, &cells[start]);
      } else {
        std::ranges::copy(utf32_of(std::string(text)), &cells[start]);
      }
      if (cells.size() < kCharactersAtOnce && !texts.empty()) continue;
      archive.write(cells);
      cells.clear();
    }
  }

  std::string name_;
  OutputFile spool_;  // never committed
  std::size_t spooled_ = 0;
  std::size_t rows_ = 0;
  std::vector<Array> arrays_;
};

}  // namespace

std::unique_ptr<ResultWriter> open_npz(const std::filesystem::path& output,
                                       const std::vector<std::filesystem::path>& inputs) {
  if (OutputFile::is_stream(output)) {
    throw InputError("cannot write " + output.string() + ": an archive must be a file, not a pipe");
  }
  return std::make_unique<NpzWriter>(output, inputs);
}

}  // namespace swarmfit::formats
