#include "io/config/json/document.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "io/text/fail_at.hpp"
#include "io/text/strings.hpp"

namespace aktis::config {
namespace {

using Json = nlohmann::json;

std::string line_and_column(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](unsigned char byte) { return (byte & 0xc0U) != 0x80; };
  return fmt::format("line {}, column {}", 1 + std::count(before.begin(), before.end(), '\n'),
                     1 + std::count_if(line.begin(), line.end(), starts_character));
}

/// The parser's message without its code and position, and with advice on the usual slips.
std::string syntax_cause(std::string_view message) {
  const auto says = [message](std::string_view words) { return text::contains(message, words); };
  if (says("unexpected end of input")) return "the JSON ends too early: it is empty or cut short";
  if (says("unexpected '}'; expected string") || says("value - unexpected ']'")) {
    return "invalid JSON: nothing follows the last comma; remove it";
  }
  if (says("number overflow")) return "this number is too large";
  if (says("ill-formed UTF-8")) return "this text is not UTF-8; save the file in that encoding";
  if (says("after backslash")) return R"(invalid JSON: in a string, write \ as \\, or use /)";
  if (says("invalid literal")) {
    return "invalid JSON: keys and text need straight double quotes, numbers are written as 0.5 "
           "or 1e9, and comments start with //";
  }
  const std::size_t dash = message.find(" - ");
  if (dash != std::string_view::npos) message.remove_prefix(dash + 3);
  return "invalid JSON: " + abridged(message.substr(0, message.find("; last read")), 200);
}

/// Finds syntax errors, repeated keys and excessive nesting, before any value is built.
class JsonChecker : public nlohmann::json_sax<Json> {
 public:
  /// `origin` begins each error's place, and `advice` ends its cause.
  JsonChecker(std::string_view text, std::size_t depth, const std::string& origin,
              const std::string& advice)
      : text_(text), depth_(depth), origin_(origin), advice_(advice) {}

  bool null() override { return value(); }
  bool boolean(bool) override { return value(); }
  bool number_integer(number_integer_t) override { return value(); }
  bool number_unsigned(number_unsigned_t) override { return value(); }
  bool number_float(number_float_t, const string_t&) override { return value(); }
  bool string(string_t&) override { return value(); }
  bool binary(binary_t&) override { return value(); }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    levels_.back().key = name;
    if (levels_.back().keys.insert(name).second) return true;
    fail(pointer(), fmt::format("the key {} appears twice in one object", quote(name)));
  }

  bool parse_error(std::size_t read, const std::string&, const Json::exception& error) override {
    fail(line_and_column(text_, read == 0 ? 0 : read - 1), syntax_cause(error.what()));
  }

 private:
  struct Level {
    std::set<std::string> keys;  ///< empty for a list
    std::string key;
    std::size_t values = 0;
  };

  [[noreturn]] void fail(const std::string& place, const std::string& cause) const {
    throw InputError(place.empty() ? origin_ : origin_ + ": " + place, cause + advice_);
  }

  bool value() {
    if (!levels_.empty()) ++levels_.back().values;
    return true;
  }

  bool open() {
    if (depth_ + levels_.size() >= limits::config_depth) {
      fail(pointer(),
           fmt::format("nested deeper than the limit of {} levels", limits::config_depth));
    }
    levels_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    return value();
  }

  std::string pointer() const {
    std::string result;
    for (const Level& level : levels_) {
      result += pointer_step(level.keys.empty() ? std::to_string(level.values) : level.key);
    }
    return abridged(result, 200);
  }

  std::string_view text_;
  std::size_t depth_;
  const std::string &origin_, &advice_;
  std::vector<Level> levels_;
};

/// `depth` is the number of levels that will lie around the value.
Json parse(const std::string& origin, std::string_view text, std::size_t depth,
           const std::string& advice = "") {
  // The parser would take a zero byte for the end of the text.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos) {
    throw InputError(origin + ": " + line_and_column(text, zero),
                     "a zero byte: this is not JSON text in UTF-8");
  }
  JsonChecker checker(text, depth, origin, advice);
  Json::sax_parse(text, &checker, Json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

std::vector<std::string> pointer_keys(const std::string& origin, const std::string& pointer) {
  std::vector<std::string> keys;
  try {
    for (Json::json_pointer rest(pointer); !rest.empty(); rest.pop_back()) {
      keys.push_back(rest.back());
    }
    Json(pointer).dump();  // throws unless it is UTF-8
  } catch (const Json::exception&) {
    throw InputError(origin, "not a JSON pointer: use UTF-8, and write ~ as ~0 and / as ~1");
  }
  if (keys.size() > limits::config_depth) throw InputError(origin, "the pointer is too deep");
  std::reverse(keys.begin(), keys.end());
  return keys;
}

/// "-" and the index after the last both name a new element.
std::size_t list_index(const std::string& origin, const std::string& pointer, const Json& list,
                       const std::string& key) {
  if (key == "-") return list.size();
  std::size_t index = 0;
  const char* const end = key.data() + key.size();
  const auto [stop, error] = std::from_chars(key.data(), end, index);
  if (error == std::errc{} && stop == end && index <= list.size()) return index;
  fail_at(origin, "{} is a list of {}, counted from 0, and has no element {}", abridged(pointer),
          list.size(), quote(key));
}

/// Equal numbers get one spelling, so that 1e6 is 1000000.
void respell_numbers(Json& value) {
  if (value.is_structured()) {
    for (Json& member : value) respell_numbers(member);
  } else if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (std::abs(number) < 0x1p53 && number == std::floor(number)) value = std::llround(number);
  }
}

Json canonical_json(const std::string& resolved) {
  Json config = parse("a stored config", resolved, 0);
  if (!config.is_object()) return config;
  config.erase("$schema");
  for (const auto& [section, key] : {std::pair("run", "batch"), std::pair("output", "file")}) {
    if (config[section].is_object()) config[section].erase(key);
  }
  respell_numbers(config);
  return config;
}

}  // namespace

Document::Document(std::string file, std::string_view text, OverrideSource source)
    : file_(std::move(file)), source_(source) {
  if (text.size() > limits::config_bytes) {
    fail_at(file_, "larger than the limit of {} MiB for a config", limits::config_bytes >> 20U);
  }
  if (text.substr(0, 3) == "\xef\xbb\xbf") text.remove_prefix(3);
  root_ = std::make_unique<Json>(parse(file_, text, 0));
  if (!root_->is_object()) throw InputError(file_, "a config is a JSON object: {...}");
}

Document::~Document() = default;

void Document::set(const std::string& assignment) {
  const bool from_shell = source_ == OverrideSource::command_line;
  const std::string origin = fmt::format("{}: {} {}", file_, from_shell ? "--set" : "the change",
                                         abridged(assignment, 120));
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || assignment.front() != '/') {
    throw InputError(origin, "expected POINTER=JSON, as in /sources/0/photons=1000");
  }
  const std::vector<std::string> keys = pointer_keys(origin, assignment.substr(0, equals));
  Json value =
      parse(origin + ": in the value", std::string_view(assignment).substr(equals + 1), keys.size(),
            from_shell ? R"( (keep the shell off quotes: --set '/run/velocity="phase"'))" : "");
  Json* target = root_.get();
  std::string pointer;
  for (std::string key : keys) {
    if (target->is_array()) {
      const std::size_t index = list_index(origin, pointer, *target, key);
      key = std::to_string(index);
      target = &(*target)[index];
    } else if (target->is_object() || target->is_null()) {
      target = &(*target)[key];
    } else {
      fail_at(origin, "{} is a {} and has no members; set the whole of it", abridged(pointer),
              target->type_name());
    }
    pointer += pointer_step(key);
  }
  *target = std::move(value);
  overridden_.push_back(pointer);
}

std::string Document::place(const std::string& pointer) const {
  return pointer.empty() ? file_ : file_ + ": " + abridged(pointer, 400);
}

bool Document::is_overridden(const std::string& pointer) const {
  return std::any_of(overridden_.begin(), overridden_.end(), [&](const std::string& set) {
    return is_within(pointer, set) || is_within(set, pointer);
  });
}

std::string Document::origin(const std::string& pointer) const {
  if (pointer.empty() || source_ != OverrideSource::command_line) return "";
  for (auto set = overridden_.rbegin(); set != overridden_.rend(); ++set) {
    if (is_within(pointer, *set)) return " (from --set)";
    if (is_within(*set, pointer)) return " (with --set " + abridged(*set, 120) + ")";
  }
  return "";
}

std::string Document::text() const { return root_->dump(); }

std::string with_seed(const std::string& resolved, std::uint64_t seed) {
  Document document("a stored config", resolved);
  document.set(fmt::format("/run/seed={}", seed));
  return document.text();
}

std::string canonical_config(const std::string& resolved) {
  return canonical_json(resolved).dump();
}

std::string config_difference(const std::string& resolved, const std::string& reference) {
  const Json own = canonical_json(resolved), other = canonical_json(reference);
  const Json changes = Json::diff(other, own);
  if (changes.empty()) return "";
  const auto pointer = changes[0]["path"].get<std::string>();
  const auto value_in = [&](const Json& config) {
    const Json::json_pointer place(pointer);
    return config.contains(place) ? abridged(config.at(place).dump()) : "absent";
  };
  if (value_in(own) == value_in(other)) return "at " + abridged(pointer, 400);
  return fmt::format("{} is {}, not {}", abridged(pointer, 400), value_in(own), value_in(other));
}

std::string pointer_step(std::string_view key) {
  return (Json::json_pointer() / std::string(key)).to_string();
}

bool is_within(const std::string& inner, const std::string& outer) {
  return text::starts_with(inner + '/', outer + '/');
}

}  // namespace aktis::config
