# Build it with scripts/package, which takes the dependencies' versions from environment.yml.
package:
  name: reprise
  version: 0.1.0

source:
  path: ..

build:
  script:
    env:
      # For npm, behind a proxy with an authority of its own.
      NODE_EXTRA_CA_CERTS: ${{ env.get("NODE_EXTRA_CA_CERTS", default="") }}
    content:
      - cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
        -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DREPRISE_TESTS=OFF
      - cmake --build build --target installed --parallel "$CPU_COUNT"
      - cmake --install build --strip

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - buf
    - cmake
    - ninja
    - nodejs
  host:
    - cli11
    - cpp-httplib
    - fmt
    - libabseil
    - libarrow
    - libgrpc
    - libiconv
    - libjpeg-turbo
    - libparquet
    - libpng
    - libprotobuf
    - libsqlite
    - libtorch
    - nlohmann_json
    - onednn
    - openssl
    - re2
    - spdlog
    - sqlitecpp
    - xxhash
    - yaml-cpp
    - zlib
  run:
    - libtorch * cpu_mkl*
    # The installed CMake package looks for it.
    - nlohmann_json
  ignore_run_exports:
    from_package: [cli11, cpp-httplib, nodejs]

tests:
  - script:
      - export REPRISE_HOME=$PWD/home
      - reprise submit "$PREFIX/share/doc/reprise/examples/quickstart.yaml" -f
      - reprise server stop

about:
  summary: Queues, trains and tracks experiments, and resumes them exactly
  license: Apache-2.0
  license_file: LICENSE
