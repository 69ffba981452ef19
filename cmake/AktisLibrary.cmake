# Libraries that hold every source file of a folder, so that a new file needs no entry here.
# Two kinds of file name have a meaning:
#   NAME.kokkos.cpp  includes Kokkos. Only these files are seen by a GPU's compiler.
#   no_NAME.cpp      stands in for an optional component that is off, and refuses by name.

# aktis_glob(VARIABLE PATTERN...) lists the files that match, in all subfolders.
function(aktis_glob variable)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# A unity build compiles a target's files as one, so that their headers are parsed and their
# templates instantiated once. Names in anonymous namespaces must therefore differ within a target.
option(AKTIS_UNITY_BUILD "Compile the files of each library as one" ON)
function(aktis_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${AKTIS_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(kernels ${target} SOURCES)
  list(FILTER kernels INCLUDE REGEX "\\.kokkos\\.cpp$")
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# aktis_add_library(NAME PATTERN...)
function(aktis_add_library name)
  aktis_glob(sources ${ARGN})
  add_library(${name} STATIC ${sources})
  aktis_unity_build(${name})
endfunction()

# aktis_remove_sources(TARGET VARIABLE PATTERN...) takes the files that match out of the target, and
# lists them.
function(aktis_remove_sources target variable)
  aktis_glob(matches ${ARGN})
  get_target_property(sources ${target} SOURCES)
  set(removed "")
  foreach(file IN LISTS matches)
    if(file IN_LIST sources)
      list(REMOVE_ITEM sources ${file})
      list(APPEND removed ${file})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
  set(${variable} ${removed} PARENT_SCOPE)
endfunction()

# aktis_add_component(LIBRARY NAME [IF OPTION] SOURCES PATTERN... [ELSE FILE...] [LIBRARIES ...])
# compiles some of a library's files apart, as the target LIBRARY_NAME, with dependencies that the
# other files do not see. If the option is off, the files after ELSE take their place.
function(aktis_add_component library name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" IF "SOURCES;ELSE;LIBRARIES")
  if(arg_ELSE)
    aktis_remove_sources(${library} stand_ins ${arg_ELSE})
  endif()
  aktis_remove_sources(${library} sources ${arg_SOURCES})
  if(arg_IF AND NOT ${arg_IF})
    set(sources ${stand_ins})
    set(arg_LIBRARIES "")
  endif()
  if(NOT sources)
    return()
  endif()
  set(component ${library}_${name})
  add_library(${component} OBJECT ${sources})
  aktis_unity_build(${component})
  get_target_property(dependencies ${library} LINK_LIBRARIES)
  list(FILTER dependencies EXCLUDE REGEX "^${library}_")
  target_link_libraries(${component} PRIVATE ${dependencies} ${arg_LIBRARIES})
  target_link_libraries(${library} PRIVATE ${component})
endfunction()

# aktis_find_optional(OPTION PACKAGE ARGUMENT...) finds the package of a component that is on.
macro(aktis_find_optional option package)
  if(${option})
    find_package(${package} ${ARGN})
    if(NOT ${package}_FOUND)
      message(FATAL_ERROR "${package} was not found. Set ${package}_ROOT, or do without it: -D${option}=OFF")
    endif()
  endif()
endmacro()
