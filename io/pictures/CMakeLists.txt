option(AKTIS_ENABLE_PNG "Build `aktis render` and `aktis view`, which need libpng" ON)

include(AktisEmbed)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(aktis_pictures STATIC canvas.cpp channel_map.cpp event_light.cpp font.cpp histogram.cpp
            key.cpp markup.cpp report.cpp run_facts.cpp scale.cpp)
aktis_embed(aktis_pictures report.css)
target_link_libraries(aktis_pictures PUBLIC aktis_output PRIVATE nlohmann_json::nlohmann_json)

if(AKTIS_ENABLE_PNG)
  find_package(PNG 1.6)
  if(NOT PNG_FOUND)
    message(FATAL_ERROR "libpng was not found. Set PNG_ROOT, or do without `aktis render` and "
                        "`aktis view`: -DAKTIS_ENABLE_PNG=OFF")
  endif()
  target_sources(aktis_pictures PRIVATE png.cpp)
  target_link_libraries(aktis_pictures PRIVATE PNG::PNG)
else()
  target_sources(aktis_pictures PRIVATE no_png.cpp)
endif()
