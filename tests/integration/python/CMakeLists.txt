find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)

set(without "")
foreach(option GEANT4 KOKKOS_KERNELS NLOPT PNG)
  if(NOT AKTIS_ENABLE_${option})
    string(APPEND without ${option},)
  endif()
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${script}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT
    "AKTIS=$<TARGET_FILE:aktis>;AKTIS_WITHOUT=${without};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()
