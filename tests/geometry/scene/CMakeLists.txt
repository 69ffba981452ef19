aktis_add_test(
  scene_test
  SOURCES arrangement.cpp given_test.cpp rays_test.cpp sides_test.cpp
  LIBRARIES aktis_test_support)
