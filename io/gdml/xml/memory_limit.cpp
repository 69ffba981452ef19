#include "io/gdml/xml/memory_limit.hpp"

#include <new>
#include <xercesc/util/PlatformUtils.hpp>

namespace aktis::gdml {
namespace {

constexpr std::size_t least_memory = std::size_t{1} << 28U, memory_per_byte = 200;
constexpr std::size_t least_allocations = 10'000'000, allocations_per_byte = 10;

/// Stored in front of each allocated block.
struct alignas(std::max_align_t) BlockPrefix {
  std::size_t size;
};

}  // namespace

void* XmlMemoryLimit::allocate(XMLSize_t size) {
  if (limited_ && (in_use_ + size > least_memory + memory_per_byte * input_ ||
                   ++allocations_ > least_allocations + allocations_per_byte * input_)) {
    lift();
    throw Exceeded{};
  }
  auto* prefix = new (::operator new(sizeof(BlockPrefix) + size)) BlockPrefix{size};
  in_use_ += size;
  return prefix + 1;
}

void XmlMemoryLimit::deallocate(void* memory) {
  if (memory == nullptr) return;
  BlockPrefix* prefix = static_cast<BlockPrefix*>(memory) - 1;
  in_use_ -= prefix->size;
  ::operator delete(prefix);
}

xercesc::MemoryManager* XmlMemoryLimit::getExceptionMemoryManager() {
  return xercesc::XMLPlatformUtils::fgMemoryManager;
}

}  // namespace aktis::gdml
