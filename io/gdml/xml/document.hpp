// A small wrapper of the Xerces XML parser, which opens local files only.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <xercesc/dom/DOMElement.hpp>

#include "io/gdml/xml/memory_limit.hpp"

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

/// While it lives, Xerces opens these texts as files. Geant4's parser takes only a path, and a file
/// on disk would outlast a process that is killed. It needs a XercesSession.
class MemoryFiles {
 public:
  MemoryFiles();
  MemoryFiles(const MemoryFiles&) = delete;
  MemoryFiles& operator=(const MemoryFiles&) = delete;
  ~MemoryFiles();

  /// Returns the path under which Xerces finds `text`.
  std::string add(std::string text);

 private:
  class Manager;

  std::unique_ptr<Manager> manager_;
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
  /// The document as XML text, without its DTD and without references to entities.
  std::string text() const;

 private:
  class Parser;

  XmlMemoryLimit memory_limit_;
  std::unique_ptr<Parser> parser_;
};

}  // namespace aktis::gdml
