#include "io/config/json/node.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace aktis::config {
namespace {

using Json = nlohmann::json;

std::string describe_value(const Json& value) {
  if (value.is_string()) return "the text " + quote(value.get_ref<const std::string&>());
  if (value.is_array()) return fmt::format("a list of {}", value.size());
  return value.is_object() ? "an object" : value.dump();
}

bool is_name(const std::string& text) {
  return !text.empty() && std::none_of(text.begin(), text.end(),
                                       [](unsigned char c) { return c < 0x20 || c == 0x7f; });
}

}  // namespace

void Node::expected(const std::string& what) const {
  fail("expected {}, found {}", what, describe_value(*value_));
}

std::string Node::text() const { return value_->dump(); }

bool Node::is_number() const { return value_->is_number(); }
bool Node::is_string() const { return value_->is_string(); }
bool Node::is_list() const { return value_->is_array(); }
bool Node::is_object() const { return value_->is_object(); }

double Node::number(Range range) const {
  if (!is_number()) expected("a number");
  const auto value = value_->get<double>();
  if (value < 0 && range.lower == 0) fail("must not be negative, but is " + text());
  if (value <= 0 && range.lower > 0) {
    fail("must be positive, but is {}{}", value < 0 ? "negative: " : "", text());
  }
  if (value < range.lower) {
    fail("must be at least {}, but is {}", format_number(range.lower), text());
  }
  if (value > range.upper) {
    fail("must be at most {}, but is {}", format_number(range.upper), text());
  }
  return value;
}

std::uint64_t Node::count(std::uint64_t least, std::uint64_t most) const {
  if (!is_number()) expected("a whole number");
  const auto rounded = value_->get<double>();
  if (rounded < 0) fail("must not be negative, but is " + text());
  if (rounded != std::floor(rounded)) expected("a whole number");
  const bool is_float = value_->is_number_float();
  if ((is_float && rounded >= 0x1p64) || value_->get<std::uint64_t>() > most) {
    fail("must be at most {}, but is {}", most, text());
  }
  if (is_float && rounded >= 0x1p53) {
    fail("a number this large is exact only in plain digits; write it without point or exponent");
  }
  const auto value = value_->get<std::uint64_t>();
  if (value < least) fail("must be at least {}, but is {}", least, text());
  return value;
}

bool Node::boolean() const {
  if (!value_->is_boolean()) expected("true or false");
  return value_->get<bool>();
}

std::string Node::name() const {
  if (!is_string()) expected("text in double quotes");
  const auto& value = value_->get_ref<const std::string&>();
  if (value.empty()) fail("must not be empty");
  if (!is_name(value)) fail(quote(value) + R"( has a control character; write \ as \\, or use /)");
  return value;
}

std::size_t Node::choice(std::string_view kind, const Words& words) const {
  if (!is_string()) expected("one of " + join(words) + ", in double quotes");
  const auto& value = value_->get_ref<const std::string&>();
  const auto found = std::find(words.begin(), words.end(), value);
  if (found == words.end()) fail(unknown_word(kind, value, words));
  return static_cast<std::size_t>(found - words.begin());
}

std::vector<double> Node::numbers(Range range) const {
  std::vector<double> result;
  for (const Node& element : list()) result.push_back(element.number(range));
  return result;
}

Vec3d Node::vector(Range range) const {
  const std::vector<Node> xyz = list(3, "[x, y, z]");
  return {xyz[0].number(range), xyz[1].number(range), xyz[2].number(range)};
}

Vec3d Node::direction() const {
  const Vec3d a = vector(any_number);
  // Scaling first keeps the squares within range.
  const double largest = std::max({std::abs(a.x), std::abs(a.y), std::abs(a.z)});
  if (largest == 0) fail("a direction must not be the zero vector");
  return normalized(Vec3d{a.x / largest, a.y / largest, a.z / largest});
}

std::vector<Node> Node::list() const {
  if (!is_list()) expected("a list, [...]");
  std::vector<Node> result;
  result.reserve(value_->size());
  for (Json& element : *value_) result.push_back(child(std::to_string(result.size()), element));
  return result;
}

std::vector<Node> Node::list(std::size_t size, const std::string& form) const {
  if (!is_list() || value_->size() != size) expected(form);
  return list();
}

void Node::allow(const Words& keys) const {
  require_object();
  for (auto& [key, value] : value_->get_ref<Json::object_t&>()) {
    if (std::find(keys.begin(), keys.end(), key) != keys.end()) continue;
    child(key, value).fail(unknown_word("key", key, keys));
  }
}

void Node::forbid(std::string_view key, const std::string& cause) const {
  if (const auto member = find(key)) member->fail(cause);
}

std::string_view Node::one_of(const Words& keys) const {
  Words present;
  std::copy_if(keys.begin(), keys.end(), std::back_inserter(present),
               [&](auto key) { return find(key); });
  if (present.empty()) fail("needs one of the keys " + join(keys));
  if (present.size() > 1) {
    fail("has both {} and {}; keep one", quote(present[0]), quote(present[1]));
  }
  return present.front();
}

std::optional<Node> Node::find(std::string_view key) const {
  require_object();
  const auto found = value_->find(std::string(key));
  if (found == value_->end()) return std::nullopt;
  return child(key, *found);
}

Node Node::at(std::string_view key) const {
  std::optional<Node> member = find(key);
  if (!member) fail("the key " + quote(key) + " is missing");
  return std::move(*member);
}

Node Node::at(std::string_view key, std::string_view fallback) const {
  if (!find(key)) (*value_)[std::string(key)] = Json::parse(fallback);
  return at(key);
}

Node Node::at_or_string(std::string_view key, const std::string& fallback) const {
  if (!find(key)) (*value_)[std::string(key)] = fallback;
  return at(key);
}

std::vector<std::pair<std::string, Node>> Node::named_members() const {
  require_object();
  std::vector<std::pair<std::string, Node>> result;
  for (auto& [key, value] : value_->get_ref<Json::object_t&>()) {
    result.emplace_back(key, child(key, value));
    if (!is_name(key)) result.back().second.fail("a name must be printable and not empty");
  }
  return result;
}

Node Node::child(std::string_view key, Json& value) const {
  return {*document_, value, pointer_ + pointer_step(key)};
}

void Node::require_object() const {
  if (!is_object()) expected("an object, {...}");
}

}  // namespace aktis::config
