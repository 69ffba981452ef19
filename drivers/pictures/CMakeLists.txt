option(AKTIS_ENABLE_VIEWER "Build `aktis view`, which needs cpp-httplib" ON)

add_library(aktis_picture_commands STATIC commands.cpp exhibit.cpp framing.cpp overlay.cpp render.cpp
            report.cpp request.cpp studio.cpp subject.cpp view.cpp wardrobe.cpp)
target_link_libraries(aktis_picture_commands PUBLIC aktis_commands
                      PRIVATE aktis_check aktis_files aktis_light aktis_pictures aktis_render)
aktis_embed(aktis_picture_commands page/viewer.html page/viewer.css page/viewer.js)

if(AKTIS_ENABLE_VIEWER)
  # Debian's package has no CMake files.
  find_package(httplib CONFIG QUIET)
  if(NOT httplib_FOUND)
    find_package(PkgConfig QUIET)
    if(PkgConfig_FOUND)
      pkg_check_modules(AKTIS_HTTPLIB IMPORTED_TARGET cpp-httplib)
    endif()
    if(NOT AKTIS_HTTPLIB_FOUND)
      message(FATAL_ERROR "cpp-httplib was not found. Set httplib_ROOT, or do without `aktis view`: "
                          "-DAKTIS_ENABLE_VIEWER=OFF")
    endif()
  endif()
  target_sources(aktis_picture_commands PRIVATE server.cpp)
  target_link_libraries(aktis_picture_commands PRIVATE Threads::Threads
                        $<IF:$<BOOL:${httplib_FOUND}>,httplib::httplib,PkgConfig::AKTIS_HTTPLIB>)
else()
  target_sources(aktis_picture_commands PRIVATE no_server.cpp)
endif()
