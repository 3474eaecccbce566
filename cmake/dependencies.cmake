# The packages behind each library that is installed. The build and RepriseConfig.cmake both read this.
set(reprise_needs_base fmt nlohmann_json yaml-cpp)
set(reprise_needs_client gRPC OpenSSL)
set(reprise_needs_core absl Arrow Parquet PNG libjpeg-turbo OpenMP re2 Iconv dnnl Torch)
# It is part of LibTorch, whose package warns when it finds no library of that name.
set(kineto_LIBRARY torch)

macro(reprise_find_dependencies part)
  # CMake's own module for Protobuf knows nothing of Abseil.
  find_package(Protobuf CONFIG REQUIRED)
  foreach(reprise_package IN LISTS reprise_needs_${part})
    find_package(${reprise_package} REQUIRED)
  endforeach()
endmacro()
