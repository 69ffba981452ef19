#include "io/gdml/xml/document.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <deque>
#include <map>
#include <set>
#include <utility>
#include <xercesc/dom/DOM.hpp>
#include <xercesc/framework/MemBufFormatTarget.hpp>
#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLErrorCodes.hpp>
#include <xercesc/internal/XMLScanner.hpp>
#include <xercesc/parsers/XercesDOMParser.hpp>
#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/util/FileManagers/PosixFileMgr.hpp>
#include <xercesc/util/OutOfMemoryException.hpp>
#include <xercesc/util/SecurityManager.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLEntityResolver.hpp>

#include "core/base/error.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis::gdml {
namespace {

namespace fs = std::filesystem;
namespace x = xercesc;

constexpr std::size_t most_bytes = std::size_t{1} << 31U;
constexpr std::size_t most_nesting = 200;         // elements within each other
constexpr std::size_t most_entities = 1'000'000;  // expansions in one file
constexpr XMLCh place_key[] = {'p', 0};

std::string narrow(const XMLCh* text) {
  if (text == nullptr) return {};
  const x::TranscodeToStr bytes(text, "UTF-8");
  return {reinterpret_cast<const char*>(bytes.str()), bytes.length()};
}

/// Takes any bytes, each as a character of its own.
std::vector<XMLCh> wide(const std::string& text) {
  std::vector<XMLCh> result;
  result.reserve(text.size() + 1);
  for (const char c : text) result.push_back(static_cast<unsigned char>(c));
  result.push_back(0);
  return result;
}

struct XmlPlace {
  const fs::path* file;
  std::size_t line;

  std::string text() const { return text::at_line(file->string(), line); }
};

struct XercesRelease {
  template <class T>
  void operator()(T* object) const {
    object->release();
  }
};

}  // namespace

fs::path find_included(const std::string& name, const fs::path& includer,
                       const std::string& where) {
  const std::string local = text::starts_with(name, "file:///") ? name.substr(7) : name;
  if (local.find("://") != std::string::npos) {
    throw InputError(where, "\"" + name +
                                "\" is a URL, and Aktis reads nothing from the network; "
                                "download the file and give its path");
  }
  std::error_code error;
  fs::path beside = includer.parent_path() / local;
  if (fs::is_regular_file(beside, error)) return beside;
  for (fs::path folder = fs::canonical(includer, error); folder.has_relative_path();) {
    folder = folder.parent_path();
    if (fs::is_regular_file(folder / local, error)) return folder / local;
  }
  throw InputError(where, "the included file \"" + name +
                              "\" is neither in this file's folder nor in a parent of it");
}

XercesSession::XercesSession() { x::XMLPlatformUtils::Initialize(); }

XercesSession::~XercesSession() { x::XMLPlatformUtils::Terminate(); }

class MemoryFiles::Manager : public x::PosixFileMgr {
 public:
  using PosixFileMgr::fileOpen;

  x::FileHandle fileOpen(const char* path, bool to_write, x::MemoryManager* memory) override {
    const auto found = texts.find(path);
    if (found == texts.end()) return PosixFileMgr::fileOpen(path, to_write, memory);
    return fmemopen(found->second.data(), found->second.size(), "r");
  }

  std::map<std::string, std::string> texts;  ///< by path
  x::XMLFileMgr* replaced = nullptr;
};

MemoryFiles::MemoryFiles() : manager_(std::make_unique<Manager>()) {
  manager_->replaced = std::exchange(x::XMLPlatformUtils::fgFileMgr, manager_.get());
}

MemoryFiles::~MemoryFiles() { x::XMLPlatformUtils::fgFileMgr = manager_->replaced; }

std::string MemoryFiles::add(std::string text) {
  std::string path = fmt::format("/aktis-in-memory/{}.gdml", manager_->texts.size());
  manager_->texts[path] = std::move(text);
  return path;
}

std::string Element::tag() const { return narrow(element_->getTagName()); }

std::optional<std::string> Element::attribute(const char* name) const {
  const x::DOMAttr* found = element_->getAttributeNode(wide(name).data());
  if (found == nullptr) return {};
  return narrow(found->getValue());
}

void Element::set(const char* name, const std::string& value) {
  const x::TranscodeFromStr text(reinterpret_cast<const XMLByte*>(value.data()), value.size(),
                                 "UTF-8");
  element_->setAttribute(wide(name).data(), text.str());
}

std::vector<Element> Element::children() const {
  std::vector<Element> result;
  for (auto* child = element_->getFirstElementChild(); child != nullptr;
       child = child->getNextElementSibling()) {
    result.emplace_back(*child);
  }
  return result;
}

std::string Element::where() const {
  return static_cast<const XmlPlace*>(element_->getUserData(place_key))->text();
}

/// Reads the files itself and hands Xerces their bytes, with the index of each as its system id.
class XmlFile::Parser : public x::XercesDOMParser {
 public:
  Parser(const fs::path& file, std::vector<fs::path>& inputs, XmlMemoryLimit& memory_limit)
      : XercesDOMParser(nullptr, &memory_limit), inputs_(&inputs), memory_limit_(&memory_limit) {
    limits_.setEntityExpansionLimit(most_entities);
    setSecurityManager(&limits_);
    setCreateEntityReferenceNodes(false);
    setCreateCommentNodes(false);
    setDoNamespaces(true);
    setLoadExternalDTD(false);
    setDisableDefaultEntityResolution(true);
    setXMLEntityResolver(&resolver_);
    setErrorHandler(&ignored_);  // without one, `error` is not called
    const std::unique_ptr<x::InputSource> source(open(file));
    try {
      parse(*source);
    } catch (const x::XMLException& error) {
      throw InputError(file.string(), narrow(error.getMessage()));
    } catch (const x::DOMException& error) {
      throw InputError(file.string(), narrow(error.getMessage()));
    } catch (const x::OutOfMemoryException&) {
      throw std::bad_alloc();
    } catch (const XmlMemoryLimit::Exceeded&) {
      throw InputError(file.string(), "the entities expand to too much text");
    }
    memory_limit.lift();
    if (!fault_.empty()) throw InputError("", fault_);
  }

 private:
  struct Resolver : x::XMLEntityResolver {
    explicit Resolver(Parser* owner) : parser(owner) {}

    x::InputSource* resolveEntity(x::XMLResourceIdentifier* entity) override {
      return parser->open(find_included(narrow(entity->getSystemId()),
                                        parser->file_of(entity->getBaseURI()),
                                        parser->here().text()));
    }

    Parser* parser;
  };

  x::InputSource* open(const fs::path& file) {
    const std::string id = std::to_string(files_.size());
    files_.push_back(file);
    inputs_->push_back(file);
    const std::string& bytes = texts_.emplace_back(read_file(file, most_bytes - bytes_read_));
    bytes_read_ += bytes.size();
    if (distinct_.insert(fs::weakly_canonical(file)).second) memory_limit_->grant(bytes.size());
    return new x::MemBufInputSource(reinterpret_cast<const XMLByte*>(bytes.data()), bytes.size(),
                                    id.c_str());
  }

  const fs::path& file_of(const XMLCh* id) const {
    std::size_t index = 0;
    for (; id != nullptr && *id >= '0' && *id <= '9'; ++id) index = 10 * index + (*id - '0');
    return files_[index < files_.size() ? index : 0];
  }

  XmlPlace here() const {
    const x::Locator* locator = getScanner()->getLocator();
    return {&file_of(locator->getSystemId()), static_cast<std::size_t>(locator->getLineNumber())};
  }

  void startElement(const x::XMLElementDecl& declaration, const unsigned int uri,
                    const XMLCh* const prefix, const x::RefVectorOf<x::XMLAttr>& attributes,
                    const XMLSize_t count, const bool empty, const bool root) override {
    if (++depth_ > most_nesting)
      throw InputError(here().text(), "the elements are nested too deeply");
    XercesDOMParser::startElement(declaration, uri, prefix, attributes, count, empty, root);
    getCurrentNode()->setUserData(place_key, &places_.emplace_back(here()), nullptr);
  }

  void endElement(const x::XMLElementDecl& declaration, const unsigned int uri, const bool root,
                  const XMLCh* const prefix) override {
    --depth_;
    XercesDOMParser::endElement(declaration, uri, root, prefix);
  }

  void error(const unsigned int code, const XMLCh* const /*domain*/, const ErrTypes type,
             const XMLCh* const message, const XMLCh* const id, const XMLCh* const /*public_id*/,
             const XMLFileLoc line, const XMLFileLoc /*column*/) override {
    if (type == ErrType_Warning || !fault_.empty()) return;
    fault_ = text::at_line(file_of(id).string(), line) + ": " +
             (code == x::XMLErrs::EntityExpansionLimitExceeded
                  ? "the entities expand to too many others"
                  : "this is not well-formed XML: " + narrow(message));
  }

  std::vector<fs::path>* inputs_;
  XmlMemoryLimit* memory_limit_;
  x::SecurityManager limits_;
  std::set<fs::path> distinct_;
  std::deque<fs::path> files_;
  std::deque<std::string> texts_;
  std::deque<XmlPlace> places_;
  std::size_t bytes_read_ = 0, depth_ = 0;
  std::string fault_;  ///< the first error that Xerces reported
  Resolver resolver_{this};
  x::HandlerBase ignored_;
};

XmlFile::XmlFile(const fs::path& file, std::vector<fs::path>& inputs)
    : parser_(std::make_unique<Parser>(file, inputs, memory_limit_)) {}

XmlFile::~XmlFile() = default;

Element XmlFile::root() const { return Element(*parser_->getDocument()->getDocumentElement()); }

std::string XmlFile::text() const {
  x::DOMImplementation* dom = x::DOMImplementation::getImplementation();
  const std::unique_ptr<x::DOMLSSerializer, XercesRelease> serializer(dom->createLSSerializer());
  const std::unique_ptr<x::DOMLSOutput, XercesRelease> output(dom->createLSOutput());
  const std::vector<XMLCh> encoding = wide("UTF-8");
  output->setEncoding(encoding.data());
  serializer->getDomConfig()->setParameter(x::XMLUni::fgDOMWRTDiscardDefaultContent, false);
  x::MemBufFormatTarget stream;
  output->setByteStream(&stream);
  if (!serializer->write(parser_->getDocument()->getDocumentElement(), output.get())) {
    throw std::runtime_error("Xerces cannot write out the GDML that it has read");
  }
  return {reinterpret_cast<const char*>(stream.getRawBuffer()), stream.getLen()};
}

}  // namespace aktis::gdml
