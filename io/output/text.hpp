// Names, numbers and tables as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace aktis {

/// `bytes`, with each NUL and each byte that is not valid UTF-8 spelled \xNN.
std::string as_utf8(std::string_view bytes);

/// As as_utf8, and control characters other than a newline are spelled out too.
std::string printable(std::string_view bytes);

/// "1,234,567"
std::string grouped(std::uint64_t count);

/// "1 photon", "1,000 photons"
std::string counted(std::uint64_t count, const std::string& noun);

std::string with_decimals(double value, int decimals);
std::string with_digits(double value, int significant_digits);

/// "12.3 MB", in powers of 1000.
std::string byte_size(std::uint64_t bytes);

/// Sixteen digits.
std::string hexadecimal(std::uint64_t value);

using TextRow = std::vector<std::string>;

/// Lines of aligned cells. `alignment` has an l or an r for each column; a row may be shorter.
std::string text_table(std::string_view alignment, const std::vector<TextRow>& rows);

}  // namespace aktis
