// Pieces of messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aktis::config {

using Words = std::vector<std::string_view>;

/// In double quotes, cut short if long, and with control characters spelled out.
std::string quote(std::string_view text);
/// As `quote`, without the quotes.
std::string printable(std::string_view text, std::size_t longest = 60);
/// To ten digits, without trailing zeros.
std::string format_number(double value);
/// "a, b, c", or the first `most` and a count of the others.
std::string join(const Words& words, std::size_t most = 20);

/// `unknown KIND "WORD"`, the nearest of `known` if one is near, and the list of them.
std::string unknown_word(std::string_view kind, std::string_view word, const Words& known);

}  // namespace aktis::config
