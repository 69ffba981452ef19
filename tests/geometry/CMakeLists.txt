add_subdirectory(mesh)
add_subdirectory(shapes)
add_subdirectory(scene)
