add_library(aktis_picture_commands STATIC commands.cpp framing.cpp overlay.cpp render.cpp request.cpp
            studio.cpp subject.cpp wardrobe.cpp)
target_link_libraries(aktis_picture_commands PUBLIC aktis_commands
                      PRIVATE aktis_check aktis_files aktis_light aktis_pictures aktis_render)
