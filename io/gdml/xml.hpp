// A narrow front to Xerces, which opens local files only.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <xercesc/dom/DOMElement.hpp>

namespace aktis::gdml {

/// The file that `name` stands for, from the folder of `includer` or else the nearest parent of
/// that folder. Throws InputError at `where` for a URL, or if there is none.
std::filesystem::path find_included(const std::string& name, const std::filesystem::path& includer,
                                    const std::string& where);

/// Keeps Xerces initialised.
class XercesSession {
 public:
  XercesSession();
  XercesSession(const XercesSession&) = delete;
  XercesSession& operator=(const XercesSession&) = delete;
  ~XercesSession();
};

class Element {
 public:
  explicit Element(xercesc::DOMElement& element) : element_(&element) {}

  std::string tag() const;
  std::optional<std::string> attribute(const char* name) const;
  void set(const char* name, const std::string& value);
  std::vector<Element> children() const;
  /// Its file and line, as InputError takes them.
  std::string where() const;

 private:
  xercesc::DOMElement* element_;
};

/// A file with its entities expanded. It needs a XercesSession.
class XmlFile {
 public:
  /// Adds each file that it reads to `inputs`. Throws InputError.
  XmlFile(const std::filesystem::path& file, std::vector<std::filesystem::path>& inputs);
  XmlFile(const XmlFile&) = delete;
  XmlFile& operator=(const XmlFile&) = delete;
  ~XmlFile();

  Element root() const;
  /// Writes the elements and their attributes, and nothing that refers to another file's text.
  void write(const std::filesystem::path& target) const;

 private:
  class Parser;

  std::unique_ptr<Parser> parser_;
};

}  // namespace aktis::gdml
