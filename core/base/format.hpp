// Names, numbers and tables in messages and summaries. Sentences are put together with fmt::format.
// This header leaves fmt out, so that files for a GPU's compiler may include it.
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

/// As printable, but on one line, and cut short with "..." after `longest` bytes.
std::string abridged(std::string_view bytes, std::size_t longest = 60);

/// Users' text in a message: abridged, and in double quotes.
std::string quote(std::string_view bytes);

using Words = std::vector<std::string_view>;

/// "a, b, c", or the first `most` and a count of the others.
std::string join(const Words& words, std::size_t most = 20);

/// `unknown KIND "WORD"`, the nearest of `known` if one is near, and the list of them.
std::string unknown_word(std::string_view kind, std::string_view word, const Words& known);

/// To this many significant digits, without trailing zeros or the sign of a zero.
std::string format_number(double value, int digits = 10);

/// "1,234,567"
std::string grouped(std::uint64_t count);

/// "1 photon", "1,000 photons"
std::string counted(std::uint64_t count, std::string_view noun);

/// "12.3 MB", in powers of 1000.
std::string byte_size(std::uint64_t bytes);

/// Sixteen digits, as a digest is written.
std::string hexadecimal(std::uint64_t value);

using TextRow = std::vector<std::string>;

/// Lines of aligned cells. `alignment` has an l or an r for each column; a row may be shorter.
std::string text_table(std::string_view alignment, const std::vector<TextRow>& rows);

}  // namespace aktis
