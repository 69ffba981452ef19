#include <exception>
#include <new>

#include "core/error.hpp"
#include "drivers/command.hpp"
#include "drivers/console.hpp"

int main(int argc, char** argv) {
  using aktis::cli::ExitStatus;
  ExitStatus status = ExitStatus::failed;
  try {
    aktis::cli::prepare_process();
    status = argc > 0 ? aktis::cli::dispatch(argv[0], {argv + 1, argv + argc})
                      : aktis::cli::dispatch("aktis", {});
  } catch (const aktis::InputError& error) {
    aktis::cli::report("error", error.what());
    status = ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    aktis::cli::report("error", "out of memory; a smaller /run/batch or coarser meshes need less");
  } catch (const std::exception& error) {
    aktis::cli::report("error", error.what());
  }
  return static_cast<int>(status);
}
