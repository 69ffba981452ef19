// A small wrapper of the Xerces XML parser, which opens local files only.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>
#include <xercesc/dom/DOMElement.hpp>
#include <xercesc/util/FileManagers/PosixFileMgr.hpp>

namespace aktis::gdml {

/// The file that `name` stands for, from the folder of `includer` or else the nearest parent of
/// that folder. Throws InputError at `where` for a URL, or if there is none.
std::filesystem::path find_included(const std::string& name, const std::filesystem::path& includer,
                                    const std::string& where);

/// While it lives, Xerces is initialised, and can open texts in memory as if they were files.
/// Geant4's parser takes only a path, and a file on disk would outlast a process that is killed.
class XercesSession : xercesc::PosixFileMgr {
 public:
  XercesSession();
  XercesSession(const XercesSession&) = delete;
  XercesSession& operator=(const XercesSession&) = delete;
  ~XercesSession() override;

  /// Returns the path under which Xerces finds `text`.
  std::string add_file(std::string text);

 private:
  using PosixFileMgr::fileOpen;
  xercesc::FileHandle fileOpen(const char* path, bool to_write,
                               xercesc::MemoryManager* memory) override;

  std::map<std::string, std::string> texts_;  ///< by path
  xercesc::XMLFileMgr* replaced_;
};

struct XmlPlace {
  const std::filesystem::path* file;
  std::size_t line;

  std::string text() const;
};

/// Xerces can keep data with each element itself, but takes longer for that than for parsing.
using XmlPlaces = std::unordered_map<const xercesc::DOMNode*, XmlPlace>;

class Element {
 public:
  Element(xercesc::DOMElement& element, const XmlPlaces& places)
      : element_(&element), places_(&places) {}

  std::string tag() const;
  std::optional<std::string> attribute(const char* name) const;
  void set(const char* name, const std::string& value);
  std::vector<Element> children() const;
  /// Its file and line, as InputError takes them.
  std::string where() const;

 private:
  xercesc::DOMElement* element_;
  const XmlPlaces* places_;
};

/// Reads a file, lets `edit` change its root element, and returns the result as XML text, with the
/// entities expanded and without a DTD. Adds each file that it reads to `inputs`. It needs a
/// XercesSession, and throws InputError.
std::string edited_xml(const std::filesystem::path& file,
                       std::vector<std::filesystem::path>& inputs,
                       const std::function<void(Element)>& edit);

}  // namespace aktis::gdml
