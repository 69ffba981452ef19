aktis_add_test(core_test KERNELS SOURCES core/*.cpp)
aktis_add_test(geometry_test KERNELS SOURCES geometry/*.cpp)
aktis_add_test(backends_test KERNELS SOURCES backends/*.cpp
               EXCEPT backends/device/helper_thread_test.cpp LIBRARIES aktis_backends)
aktis_add_test(io_test SOURCES io/*.cpp EXCEPT io/gdml/*.cpp io/config/read_configs.cpp
               LIBRARIES aktis_io BZip2::BZip2 ZLIB::ZLIB)
aktis_add_test(drivers_test KERNELS SOURCES drivers/*.cpp LIBRARIES aktis_cli)
if(AKTIS_ENABLE_GEANT4)
  aktis_add_test(gdml_test SOURCES io/gdml/*.cpp LIBRARIES aktis_io aktis_geant4)
endif()

add_executable(helper_thread_test backends/device/helper_thread_test.cpp)
target_link_libraries(helper_thread_test PRIVATE aktis_transport GTest::gtest_main)
add_test(NAME HelperThread.EscapesOpenMPsBinding COMMAND helper_thread_test)
set_tests_properties(HelperThread.EscapesOpenMPsBinding PROPERTIES
                     ENVIRONMENT "OMP_PROC_BIND=spread;OMP_PLACES=threads")

add_executable(read_configs io/config/read_configs.cpp)
target_link_libraries(read_configs PRIVATE aktis_io)
# The first Python on the path need not be the one that has the system's packages.
foreach(python python3 /usr/bin/python3)
  execute_process(COMMAND ${python} -c "from jsonschema import Draft202012Validator"
                  RESULT_VARIABLE jsonschema_status OUTPUT_QUIET ERROR_QUIET)
  if(jsonschema_status EQUAL 0)
    add_test(NAME ConfigSchema COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/io/config/test_schema.py
                                       $<TARGET_FILE:read_configs>)
    break()
  endif()
endforeach()
if(NOT jsonschema_status EQUAL 0)
  message(WARNING "The test ConfigSchema is left out: it needs Python's jsonschema, version 4")
endif()
