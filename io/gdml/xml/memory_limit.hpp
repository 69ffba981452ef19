// Limits Xerces's memory and work in proportion to a file's size, however its entities expand.
#pragma once

#include <cstddef>
#include <xercesc/framework/MemoryManager.hpp>

namespace aktis::gdml {

/// Xerces counts expansions of entities, but neither their lengths nor those within a DTD. Each
/// takes allocations, so this limits their number and the memory in use.
class XmlMemoryLimit : public xercesc::MemoryManager {
 public:
  /// What `allocate` throws, once; there is no limit after it.
  struct Exceeded {};

  /// Raises the limits for this much input.
  void grant(std::size_t bytes) { input_ += bytes; }
  /// Ends the limits.
  void lift() { limited_ = false; }

  void* allocate(XMLSize_t size) override;
  void deallocate(void* memory) override;
  xercesc::MemoryManager* getExceptionMemoryManager() override;

 private:
  std::size_t input_ = 0, in_use_ = 0, allocations_ = 0;
  bool limited_ = true;
};

}  // namespace aktis::gdml
