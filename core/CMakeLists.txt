find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)

# The part of the core that every program uses. It links neither LibTorch nor Arrow.
add_library(reprise_spec STATIC)
reprise_sources(reprise_spec base spec schedule snapshot)
target_include_directories(reprise_spec PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(reprise_spec
  PUBLIC reprise_core_proto fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp::yaml-cpp)
