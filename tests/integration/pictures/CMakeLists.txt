find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "The tests of pictures are left out: they need Python")
  return()
endif()

function(add_picture_test name script)
  add_test(NAME Pictures.${name} COMMAND ${Python3_EXECUTABLE} -B ${script} ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Pictures.${name} PROPERTIES ENVIRONMENT AKTIS=$<TARGET_FILE:aktis>
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endfunction()

add_picture_test(Report test_report.py)
if(AKTIS_ENABLE_PNG)
  add_picture_test(Render test_render.py)
endif()
if(AKTIS_ENABLE_PNG AND AKTIS_ENABLE_VIEWER)
  add_picture_test(Server test_viewer.py Server)
  add_picture_test(PageInChromium test_viewer.py --verbose Page)
endif()
