// Typed, checked access to a value of the config, which knows its JSON pointer for messages.
#pragma once

#include <cfloat>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/math/vec.hpp"
#include "io/config/json/document.hpp"
#include "io/text/fail_at.hpp"

namespace aktis::config {

/// The numbers that a value may take, both ends included.
struct Range {
  double lower, upper;
};

inline constexpr Range any_number{-DBL_MAX, DBL_MAX};

/// Each accessor returns what it names, or throws an InputError that points at this value.
class Node {
 public:
  explicit Node(Document& document) : Node(document, document.root(), "") {}

  std::string place() const { return document_->place(pointer_); }
  std::string origin() const { return document_->origin(pointer_); }
  bool is_overridden() const { return document_->is_overridden(pointer_); }
  /// The place and any remark on `--set`, for an InputError or a Diagnostic.
  std::string where() const { return place() + origin(); }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where(), cause); }
  template <class First, class... Rest>
  [[noreturn]] void fail(fmt::format_string<First, Rest...> cause, First&& first,
                         Rest&&... rest) const {
    fail_at(where(), cause, std::forward<First>(first), std::forward<Rest>(rest)...);
  }
  /// Fails with "expected WHAT, found ...".
  [[noreturn]] void expected(const std::string& what) const;
  /// Compact JSON with sorted keys, so equal values give equal text.
  std::string text() const;

  bool is_number() const;
  bool is_string() const;
  bool is_list() const;
  bool is_object() const;

  double number(Range range) const;
  /// A whole number, exact to 64 bits; it may be written as 1e9.
  std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  bool boolean() const;
  /// A string that is not empty and has no control characters.
  std::string name() const;
  /// The index of this string among `words`, each of which is a `kind`.
  std::size_t choice(std::string_view kind, const Words& words) const;
  std::vector<double> numbers(Range range) const;
  Vec3d vector(Range range) const;
  /// A vector that is not zero, normalised.
  Vec3d direction() const;

  std::vector<Node> list() const;
  /// A list of exactly `size`, which messages describe as `form`.
  std::vector<Node> list(std::size_t size, const std::string& form) const;

  /// Refuses any other key. Call it first, so that a misspelt key is not reported as missing.
  void allow(const Words& keys) const;
  /// Refuses `key`, if present, for the given reason.
  void forbid(std::string_view key, const std::string& cause) const;
  /// Which of `keys` is present; there must be exactly one.
  std::string_view one_of(const Words& keys) const;
  std::optional<Node> find(std::string_view key) const;
  Node at(std::string_view key) const;
  /// If `key` is missing, first writes the JSON text `fallback` into the document.
  Node at(std::string_view key, std::string_view fallback) const;
  /// As above, but `fallback` is the content of a string and no JSON text.
  Node at_or_string(std::string_view key, const std::string& fallback) const;
  /// The members of an object whose keys are the user's names, sorted by name.
  std::vector<std::pair<std::string, Node>> named_members() const;

 private:
  Node(Document& document, nlohmann::json& value, std::string pointer)
      : document_(&document), value_(&value), pointer_(std::move(pointer)) {}

  Node child(std::string_view key, nlohmann::json& value) const;
  void require_object() const;

  Document* document_;
  nlohmann::json* value_;
  std::string pointer_;
};

}  // namespace aktis::config
