#include "io/gdml/xml/document.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <memory>
#include <set>
#include <xercesc/dom/DOM.hpp>
#include <xercesc/framework/MemBufFormatTarget.hpp>
#include <xercesc/framework/MemBufInputSource.hpp>
#include <xercesc/framework/XMLErrorCodes.hpp>
#include <xercesc/internal/XMLScanner.hpp>
#include <xercesc/parsers/XercesDOMParser.hpp>
#include <xercesc/sax/HandlerBase.hpp>
#include <xercesc/util/OutOfMemoryException.hpp>
#include <xercesc/util/SecurityManager.hpp>
#include <xercesc/util/TransService.hpp>
#include <xercesc/util/XMLResourceIdentifier.hpp>

#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis::gdml {
namespace {

namespace fs = std::filesystem;
namespace x = xercesc;

constexpr std::size_t most_bytes = std::size_t{1} << 31U;
constexpr std::size_t most_nesting = 200;         // elements within each other
constexpr std::size_t most_entities = 1'000'000;  // expansions in one file

std::string narrow(const XMLCh* text) {
  if (text == nullptr) return {};
  const XMLCh* end = text + x::XMLString::stringLen(text);
  if (std::all_of(text, end, [](XMLCh c) { return c < 128; })) return {text, end};
  const x::TranscodeToStr bytes(text, "UTF-8");
  return {reinterpret_cast<const char*>(bytes.str()), bytes.length()};
}

std::vector<XMLCh> wide(const char* ascii) { return {ascii, ascii + std::strlen(ascii) + 1}; }

struct XercesRelease {
  template <class T>
  void operator()(T* object) const {
    object->release();
  }
};

/// Limits Xerces's memory and work in proportion to the size of the input. Xerces counts expansions
/// of entities, but neither their lengths nor those within a DTD. Each takes allocations, so this
/// limits their number and the memory in use.
class XmlMemoryLimit : public x::MemoryManager {
 public:
  /// What `allocate` throws, once; there is no limit after it.
  struct Exceeded {};

  /// Raises the limits for this much input.
  void grant(std::size_t bytes) { input_ += bytes; }
  void lift() { limited_ = false; }

  void* allocate(XMLSize_t size) override {
    constexpr std::size_t least_memory = std::size_t{1} << 28U, memory_per_byte = 200;
    constexpr std::size_t least_allocations = 10'000'000, allocations_per_byte = 10;
    if (limited_ && (in_use_ + size > least_memory + memory_per_byte * input_ ||
                     ++allocations_ > least_allocations + allocations_per_byte * input_)) {
      lift();
      throw Exceeded{};
    }
    auto* prefix = new (::operator new(sizeof(BlockPrefix) + size)) BlockPrefix{size};
    in_use_ += size;
    return prefix + 1;
  }

  void deallocate(void* memory) override {
    if (memory == nullptr) return;
    BlockPrefix* prefix = static_cast<BlockPrefix*>(memory) - 1;
    in_use_ -= prefix->size;
    ::operator delete(prefix);
  }

  x::MemoryManager* getExceptionMemoryManager() override {
    return x::XMLPlatformUtils::fgMemoryManager;
  }

 private:
  struct alignas(std::max_align_t) BlockPrefix {
    std::size_t size;  ///< of the allocated block that follows
  };

  std::size_t input_ = 0, in_use_ = 0, allocations_ = 0;
  bool limited_ = true;
};

/// Reads the files itself and hands Xerces their bytes, with the index of each as its system id.
class XmlParser : public x::XercesDOMParser {
 public:
  XmlParser(const fs::path& file, std::vector<fs::path>& inputs, XmlMemoryLimit& memory_limit)
      : XercesDOMParser(nullptr, &memory_limit), inputs_(inputs), memory_limit_(memory_limit) {
    limits_.setEntityExpansionLimit(most_entities);
    setSecurityManager(&limits_);
    setCreateEntityReferenceNodes(false);
    setCreateCommentNodes(false);
    setDoNamespaces(true);
    setLoadExternalDTD(false);
    setDisableDefaultEntityResolution(true);
    getScanner()->setEntityHandler(this);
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

  Element root() { return {*getDocument()->getDocumentElement(), places_}; }

 private:
  x::InputSource* resolveEntity(x::XMLResourceIdentifier* entity) override {
    return open(
        find_included(narrow(entity->getSystemId()), file_of(entity->getBaseURI()), here().text()));
  }

  x::InputSource* open(const fs::path& file) {
    const std::string id = std::to_string(files_.size());
    files_.push_back(file);
    inputs_.push_back(file);
    const std::string& bytes = texts_.emplace_back(read_file(file, most_bytes - bytes_read_));
    bytes_read_ += bytes.size();
    if (distinct_.insert(fs::weakly_canonical(file)).second) memory_limit_.grant(bytes.size());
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
    if (++depth_ > most_nesting) {
      throw InputError(here().text(), "the elements are nested too deeply");
    }
    XercesDOMParser::startElement(declaration, uri, prefix, attributes, count, empty, root);
    places_.emplace(getCurrentNode(), here());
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

  std::vector<fs::path>& inputs_;
  XmlMemoryLimit& memory_limit_;
  x::SecurityManager limits_;
  std::set<fs::path> distinct_;
  std::deque<fs::path> files_;
  std::deque<std::string> texts_;
  XmlPlaces places_;
  std::size_t bytes_read_ = 0, depth_ = 0;
  std::string fault_;  ///< the first error that Xerces reported
  x::HandlerBase ignored_;
};

}  // namespace

fs::path find_included(const std::string& name, const fs::path& includer,
                       const std::string& where) {
  const std::string local = text::starts_with(name, "file:///") ? name.substr(7) : name;
  if (text::contains(local, "://")) {
    fail_at(where,
            R"("{}" is a URL, and Aktis reads nothing from the network; )"
            "download the file and give its path",
            name);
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

XercesSession::XercesSession() {
  x::XMLPlatformUtils::Initialize();
  replaced_ = x::XMLPlatformUtils::fgFileMgr;
  x::XMLPlatformUtils::fgFileMgr = this;
}

XercesSession::~XercesSession() {
  x::XMLPlatformUtils::fgFileMgr = replaced_;
  x::XMLPlatformUtils::Terminate();
}

std::string XercesSession::add_file(std::string text) {
  const std::string path = fmt::format("/aktis-in-memory/{}.gdml", texts_.size());
  return texts_.emplace(path, std::move(text)).first->first;
}

x::FileHandle XercesSession::fileOpen(const char* path, bool to_write, x::MemoryManager* memory) {
  const auto found = texts_.find(path);
  if (found == texts_.end()) return PosixFileMgr::fileOpen(path, to_write, memory);
  return fmemopen(found->second.data(), found->second.size(), "r");
}

std::string XmlPlace::text() const { return text::at_line(file->string(), line); }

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
    result.emplace_back(*child, *places_);
  }
  return result;
}

std::string Element::where() const { return places_->at(element_).text(); }

std::string edited_xml(const fs::path& file, std::vector<fs::path>& inputs,
                       const std::function<void(Element)>& edit) {
  XmlMemoryLimit memory_limit;
  XmlParser parser(file, inputs, memory_limit);
  edit(parser.root());

  x::DOMImplementation* dom = x::DOMImplementation::getImplementation();
  const std::unique_ptr<x::DOMLSSerializer, XercesRelease> serializer(dom->createLSSerializer());
  const std::unique_ptr<x::DOMLSOutput, XercesRelease> output(dom->createLSOutput());
  const std::vector<XMLCh> encoding = wide("UTF-8");
  output->setEncoding(encoding.data());
  serializer->getDomConfig()->setParameter(x::XMLUni::fgDOMWRTDiscardDefaultContent, false);
  x::MemBufFormatTarget stream;
  output->setByteStream(&stream);
  if (!serializer->write(parser.getDocument()->getDocumentElement(), output.get())) {
    throw std::runtime_error("Xerces cannot write out the GDML that it has read");
  }
  return {reinterpret_cast<const char*>(stream.getRawBuffer()), stream.getLen()};
}

}  // namespace aktis::gdml
