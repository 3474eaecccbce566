find_package(ZLIB REQUIRED)

reprise_test(core_test
  FOLDERS support spec data model train
  LIBRARIES reprise_core reprise_data reprise_kernels torch ZLIB::ZLIB reprise_test_files)

# The kernels again, as built for processors with less than this one has.
foreach(isa IN ITEMS AVX2 SSE41)
  add_test(NAME core_test_${isa}
    COMMAND core_test --gtest_brief=1 --gtest_filter=Kernels.*:Registered/*:Dropout.*:Images.*:*Precision)
  set_tests_properties(core_test_${isa} PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=${isa})
endforeach()
