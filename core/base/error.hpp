// What goes wrong, and how it reaches the user.
#pragma once

#include <new>
#include <stdexcept>
#include <string>

#include "core/base/diagnostics.hpp"

namespace aktis {

/// The user's input is at fault. `where` is a file with a JSON pointer or a line, such as
/// "tank.json: /sources/0/photons" or "qe.csv: line 12"; `cause` says what is wrong and, where it
/// can, what to do. Any other exception means that the run failed.
class InputError : public std::runtime_error {
 public:
  InputError(const std::string& where, const std::string& cause)
      : std::runtime_error(where.empty() ? cause : where + ": " + cause) {}
};

/// An argument of a call is at fault. Its place is the argument's bare name, such as "backend",
/// which the program turns into that of its option.
class ArgumentError : public InputError {
 public:
  using InputError::InputError;
};

/// More light was lost or cut off than the config accepts.
class LostLightError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The memory of the host, or of a GPU, is exhausted.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(bool on_gpu) : on_gpu_(on_gpu) {}

  const char* what() const noexcept override {
    return on_gpu_ ? "out of memory on the GPU; a smaller /run/batch or coarser meshes need less, "
                     "and other programs may be holding some"
                   : "out of memory; a smaller /run/batch or coarser meshes need less";
  }

 private:
  bool on_gpu_;
};

}  // namespace aktis
