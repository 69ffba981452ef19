# The Python package. It can be imported from the folder python/ of the build.

find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(NOT Python_FOUND)
  message(FATAL_ERROR "The Python package needs Python 3.10 or later, with its headers (Debian: "
                      "python3-dev). Python_EXECUTABLE chooses among several.")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
if(NOT nanobind_FOUND OR nanobind_VERSION VERSION_LESS 2.5)
  message(FATAL_ERROR "The Python package needs nanobind 2.5 or later: "
                      "${Python_EXECUTABLE} -m pip install --upgrade nanobind")
endif()

aktis_glob(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/(conversions|module).cpp$")
add_library(aktis_python_work OBJECT ${sources})
aktis_unity_build(aktis_python_work)
target_link_libraries(aktis_python_work PUBLIC aktis_app)

set(package ${PROJECT_BINARY_DIR}/python/aktis)
nanobind_add_module(aktis_python STABLE_ABI NB_SUPPRESS_WARNINGS conversions.cpp module.cpp)
target_link_libraries(aktis_python PRIVATE aktis_python_work)
set_target_properties(aktis_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH_USE_LINK_PATH ON)
aktis_export_only(aktis_python PyInit_*)

file(GLOB scripts CONFIGURE_DEPENDS aktis/*.py aktis/*.pyi aktis/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME)
  file(CREATE_LINK ${script} ${package}/${name} SYMBOLIC COPY_ON_ERROR)
endforeach()

set(AKTIS_PYTHON_INSTALL_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
    CACHE STRING "Where the package `aktis` is installed, under the prefix unless it is absolute")
install(TARGETS aktis_python DESTINATION ${AKTIS_PYTHON_INSTALL_DIR}/aktis COMPONENT python)
install(FILES ${scripts} DESTINATION ${AKTIS_PYTHON_INSTALL_DIR}/aktis COMPONENT python)

# A wheel has the component python alone.
if(SKBUILD)
  install(TARGETS aktis DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/schema ${PROJECT_SOURCE_DIR}/examples
          DESTINATION ${SKBUILD_DATA_DIR}/share/aktis COMPONENT python
          PATTERN "*.h5" EXCLUDE PATTERN "__pycache__" EXCLUDE)
endif()
