// Trees are built in passes over arrays, written once for any Machine: the plain loops here, or
// the kernels of backends/trees. No pass depends on the order of its threads, so every Machine
// makes the same tree.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "core/model/process.hpp"

namespace aktis {

/// In a Machine's memory.
template <class T>
using Array = std::shared_ptr<T[]>;

struct HostMachine {
  /// Its values are not set.
  template <class T>
  static Array<T> make(std::size_t size) {
    const auto release = [](T* values) {
      ::operator delete (values, std::align_val_t{alignof(T)});
    };
    return {static_cast<T*>(::operator new (size * sizeof(T), std::align_val_t{alignof(T)})),
            release};
  }

  /// The host's values, as passes can read them. They must outlive the result.
  template <class T>
  static Array<const T> lend(const T* values, std::size_t /*size*/) {
    return {Array<const T>(), values};
  }

  /// Copies to the host.
  template <class T>
  static void fetch(const T* values, std::size_t size, T* host) {
    std::copy_n(values, size, host);
  }

  /// Hands an array over to the host.
  template <class T>
  static Array<T> bring(Array<T> values, std::size_t /*size*/) {
    return values;
  }

  template <class Pass>
  static void each(std::uint32_t count, const Pass& pass) {
    for (std::uint32_t i = 0; i < count; ++i) pass(i);
  }

  /// Calls `pass.put(i, offset)` with the sum of `pass.size` before i, and returns the whole sum.
  template <class Pass>
  static std::uint32_t pack(std::uint32_t count, const Pass& pass) {
    std::uint32_t offset = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t size = pass.size(i);
      pass.put(i, offset);
      offset += size;
    }
    return offset;
  }

  /// For passes: an atomic maximum.
  static void raise(std::uint64_t& word, std::uint64_t value) { word = std::max(word, value); }
};

/// The inner nodes of a tree, by their depth. A `Tree` tells `is_leaf(node)` and
/// `child(node, side)`.
struct Levels {
  Array<std::uint32_t> nodes;
  std::vector<std::uint32_t> starts{0};  ///< of each level, and then the end of the last
};

struct SetWord {
  std::uint32_t* word;
  std::uint32_t value;

  AKTIS_FUNCTION void operator()(std::uint32_t /*i*/) const { *word = value; }
};

template <class Tree>
struct ListChildren {
  Tree tree;
  const std::uint32_t* level;
  std::uint32_t* next;

  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    return (tree.is_leaf(tree.child(level[i], 0)) ? 0 : 1) +
           (tree.is_leaf(tree.child(level[i], 1)) ? 0 : 1);
  }
  AKTIS_FUNCTION void put(std::uint32_t i, std::uint32_t offset) const {
    for (std::uint32_t side = 0; side < 2; ++side) {
      const std::uint32_t child = tree.child(level[i], side);
      if (!tree.is_leaf(child)) next[offset++] = child;
    }
  }
};

template <class Machine, class Tree>
Levels list_levels(Machine& machine, const Tree& tree, std::uint32_t root, std::uint32_t leaves) {
  Levels levels{machine.template make<std::uint32_t>(leaves)};
  machine.each(1, SetWord{levels.nodes.get(), root});
  for (std::uint32_t size = leaves > 1 ? 1 : 0; size > 0;) {
    std::uint32_t* level = levels.nodes.get() + levels.starts.back();
    levels.starts.push_back(levels.starts.back() + size);
    size = machine.pack(size, ListChildren<Tree>{tree, level, level + size});
  }
  return levels;
}

template <class Pass>
struct OnLevel {
  const std::uint32_t* level;
  Pass pass;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { pass(level[i]); }
};

/// Calls `pass(node)` for each inner node, after those below it.
template <class Machine, class Pass>
void upwards(Machine& machine, const Levels& levels, const Pass& pass) {
  for (std::size_t level = levels.starts.size() - 1; level-- > 0;) {
    const std::uint32_t start = levels.starts[level];
    machine.each(levels.starts[level + 1] - start, OnLevel<Pass>{levels.nodes.get() + start, pass});
  }
}

}  // namespace aktis
