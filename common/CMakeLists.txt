find_package(OpenSSL REQUIRED GLOBAL)

# What the server, the worker and the client share: the home folder, processes, and gRPC's edges.
add_library(reprise_common STATIC)
reprise_sources(reprise_common os text rpc)
target_compile_definitions(reprise_common PRIVATE REPRISE_VERSION="${PROJECT_VERSION}")
target_link_libraries(reprise_common PUBLIC reprise_spec reprise_grpc PRIVATE OpenSSL::Crypto)

# CLI11, compiled once for the two programs that parse options.
find_package(CLI11 REQUIRED)
set(cli11_parts App Argv Config Encoding ExtraValidators Formatter Option Split StringTools
  TypeTools Validators)
list(TRANSFORM cli11_parts REPLACE ".+" "#include <CLI/impl/\\0_inl.hpp>")
list(JOIN cli11_parts "\n" cli11_source)
file(CONFIGURE OUTPUT cli11.cc CONTENT "${cli11_source}\n")
add_library(reprise_cli11 STATIC ${CMAKE_CURRENT_BINARY_DIR}/cli11.cc)
target_compile_definitions(reprise_cli11 PUBLIC CLI11_COMPILE)
target_compile_options(reprise_cli11 PRIVATE -w -O0)
target_link_libraries(reprise_cli11 PUBLIC CLI11::CLI11)
