# Its own CMake package would bring in compression, which nothing here has a use for.
find_path(HTTPLIB httplib.h REQUIRED)

add_executable(reprise-gateway)
reprise_sources(reprise-gateway . mlflow)
target_include_directories(reprise-gateway SYSTEM PRIVATE ${HTTPLIB})
target_link_libraries(reprise-gateway
  PRIVATE reprise_client reprise_output reprise_dashboard_proto reprise_page OpenSSL::SSL)
target_compile_definitions(reprise-gateway
  PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=128 CPPHTTPLIB_OPENSSL_SUPPORT)
target_compile_options(reprise-gateway PRIVATE -O1)
