// Text in another encoding than UTF-8.
#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace swarmfit::formats {

// Whether iconv knows the name.
bool is_encoding(const std::string& name);

bool is_utf8(std::string_view text);

// The file as UTF-8, or as it is if `encoding` is empty. Reading it throws InputError at bytes that
// are no character.
std::unique_ptr<std::istream> open_text(const std::filesystem::path& file,
                                        const std::string& encoding);

}  // namespace swarmfit::formats
