# What `cmake --install` puts in a prefix. The programs find each other beside themselves, so the
# prefix can be moved.
include(CMakePackageConfigHelpers)

set(programs reprise reprise-server reprise-worker reprise-gateway)
set(libraries_base reprise_spec reprise_core_proto)
set(libraries_client reprise_client reprise_common reprise_grpc reprise_service_proto)
set(libraries_core reprise_core reprise_data reprise_kernels)

set(headers_base core/base/error.h core/spec/load.h core/spec/resolve.h)
file(GLOB headers_client RELATIVE ${PROJECT_SOURCE_DIR} client/api/*.h)
list(FILTER headers_client EXCLUDE REGEX "session|local_server")
set(headers_core core/train/trainer.h)

# With a search path of their own in the build, CMake would pad it with empty entries, which mean the
# working folder.
set_target_properties(${programs} PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${programs} DESTINATION bin)
add_custom_target(installed)
add_dependencies(installed ${programs})

set(shells bash zsh)
set(completions bash-completion/completions/reprise zsh/site-functions/_reprise)
foreach(shell file IN ZIP_LISTS shells completions)
  add_custom_command(TARGET installed POST_BUILD
    COMMAND $<TARGET_FILE:reprise> completion ${shell} > completion.${shell})
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  install(FILES ${PROJECT_BINARY_DIR}/completion.${shell} DESTINATION share/${folder} RENAME ${name})
endforeach()

# Nothing goes in share/reprise: under ~/.local that is the store, which must outlive an uninstall.
install(DIRECTORY docs examples DESTINATION share/doc/reprise)
install(DIRECTORY proto/reprise/v1 DESTINATION share/doc/reprise/proto/reprise)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/reprise)

# A component apart for each library, so that a client needs no LibTorch.
foreach(part IN ITEMS base client core)
  foreach(library IN LISTS libraries_${part})
    string(REPLACE reprise_ "" name ${library})
    add_library(Reprise::${name} ALIAS ${library})
    set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${libraries_${part}} EXPORT ${part} DESTINATION lib INCLUDES DESTINATION include/reprise)
  install(EXPORT ${part} NAMESPACE Reprise:: DESTINATION lib/cmake/Reprise)
  foreach(header IN LISTS headers_${part})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION include/reprise/${folder})
  endforeach()
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/proto/reprise/v1 DESTINATION include/reprise/reprise
  FILES_MATCHING PATTERN *.h)

write_basic_package_version_file(RepriseConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/RepriseConfig.cmake cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/RepriseConfigVersion.cmake DESTINATION lib/cmake/Reprise)
