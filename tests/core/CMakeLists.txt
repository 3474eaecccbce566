find_package(ZLIB REQUIRED)

reprise_test(core_test
  FOLDERS support spec data model train
  LIBRARIES reprise_core reprise_data reprise_kernels torch ZLIB::ZLIB)
