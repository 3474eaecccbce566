# Its own CMake package would bring in TLS and compression, which loopback has no use for.
find_path(HTTPLIB httplib.h REQUIRED)

add_executable(reprise-gateway)
reprise_sources(reprise-gateway .)
target_include_directories(reprise-gateway SYSTEM PRIVATE ${HTTPLIB})
target_link_libraries(reprise-gateway PRIVATE reprise_client reprise_dashboard_proto reprise_page)
target_compile_definitions(reprise-gateway PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=128)
target_compile_options(reprise-gateway PRIVATE -O1)
