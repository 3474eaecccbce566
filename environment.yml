# Everything needed to build, run and check Reprise. The scripts install it for you.
name: reprise
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Training
  - libtorch=2.14.*=cpu_mkl*
  - onednn=3.13
  # API
  - libgrpc=1.82
  - libprotobuf=7.35
  - openssl=3.6
  # Store and logs
  - libsqlite=3.54
  - sqlitecpp=3.3
  - xxhash=0.8
  - spdlog=1.17
  # Data
  - libarrow=25
  - libparquet=25
  - libjpeg-turbo=3.2
  - libpng=1.6
  - re2=2025.11.05
  - libiconv=1.18
  - zlib=1.3
  # Client
  - cli11=2.7
  - yaml-cpp=0.8
  - nlohmann_json=3.12
  # Dashboard
  - cpp-httplib=0.43
  - nodejs=26
  # Build
  - cxx-compiler=2.0
  - binutils=2.46  # The compiler alone has no plain `ar`.
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  # Checks
  - buf=1.66
  - clang-tools=22.1
  - clang-22  # The built-in headers that clang-tidy needs.
  - shellcheck=0.11
  - ruff=0.16
  - mypy=1.20
  - gtest=1.17
  - rapidcheck=2023.4.13
  - grpcurl=1.9
  - curl=8.23
  - pytorch=2.14.*=cpu_mkl*
  - numpy=2.5
  - safetensors=0.7
