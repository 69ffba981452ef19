// Whole files, plain or compressed.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace aktis {

namespace limits {
inline constexpr std::size_t table_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t mesh_bytes = std::size_t{1} << 33U;
}  // namespace limits

/// The file's bytes; gzip and bzip2 are recognised by content and decompressed. Throws InputError
/// if the file is missing, a folder, unreadable or truncated, or holds more than `max_bytes`.
std::string read_file(const std::filesystem::path& file, std::size_t max_bytes);

/// The file's text: read_file, and then as_text.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes);

/// Whether `bytes` begin with the byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// Decodes `bytes` to UTF-8 without a byte-order mark, in which every line ends in "\n". Throws
/// InputError for binary data.
std::string as_text(std::string bytes, const std::string& name);

}  // namespace aktis
