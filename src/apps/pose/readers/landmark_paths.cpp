// The files that a folder or a glob stands for.
#include <glob.h>

#include <algorithm>
#include <cstring>

#include "apps/pose/readers/landmark_formats.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

// Like the shell, leaves out hidden files.
std::vector<fs::path> matching_files(const fs::path& folder, const fs::path& pattern) {
  std::string escaped;
  for (const char c : folder.string()) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, globfree);
  if (glob((escaped / pattern).c_str(), GLOB_NOSORT, nullptr, &matches) == GLOB_NOSPACE) {
    throw MachineError(fmt::format("out of memory while listing {}", (folder / pattern).string()));
  }
  std::vector<fs::path> files(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  std::erase_if(files, [](const fs::path& file) {
    std::error_code ignored;
    return fs::is_directory(file, ignored) || fs::is_other(file, ignored);
  });
  return files;
}

// A folder may also hold images, notes and earlier results. Only the commonest kind of landmark
// file is kept.
void keep_commonest_kind(std::vector<fs::path>& files) {
  constexpr std::array<std::string_view, 7> kExtensions{".pts", ".json", ".xml", ".npy",
                                                        ".csv", ".tsv",  ".txt"};
  const auto extension = [](const fs::path& file) { return lowercase(file.extension().string()); };
  const std::string_view commonest = std::ranges::max(kExtensions, {}, [&](std::string_view kind) {
    return std::ranges::count(files, kind, extension);
  });
  std::erase_if(files, [&](const fs::path& file) { return extension(file) != commonest; });
}

}  // namespace

bool is_folder_or_glob(const fs::path& path) {
  std::error_code ignored;
  const bool has_wildcard = path.native().find_first_of("*?[") != std::string::npos;
  return is_folder(path) || (has_wildcard && !fs::exists(path, ignored));
}

fs::path fixed_folder(const fs::path& path) {
  fs::path folder = path;
  while (folder.has_relative_path() && !is_folder(folder)) folder = folder.parent_path();
  return folder;
}

std::vector<fs::path> landmark_files(const fs::path& path) {
  if (!is_folder_or_glob(path)) return {path};
  const fs::path folder = fixed_folder(path);
  const bool whole_folder = folder == path;
  std::vector<fs::path> files =
      matching_files(folder, whole_folder ? "*" : path.lexically_proximate(folder));
  if (whole_folder) keep_commonest_kind(files);
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

}  // namespace swarmfit::pose::readers
