# The C++ client library.
add_library(reprise_client STATIC)
reprise_sources(reprise_client api)
target_link_libraries(reprise_client PUBLIC reprise_common)

add_library(reprise_output STATIC)
reprise_sources(reprise_output output output/chart)
target_link_libraries(reprise_output PUBLIC reprise_common PRIVATE absl::crc32c)

add_executable(reprise)
reprise_sources(reprise commands)
target_link_libraries(reprise PRIVATE reprise_client reprise_output reprise_cli11)

# These wait for the server, so they are built for a short first build instead.
foreach(target reprise_client reprise_output reprise)
  target_compile_options(${target} PRIVATE -O1)
endforeach()

add_dependencies(programs reprise)

add_subdirectory(web)
add_subdirectory(gateway)
