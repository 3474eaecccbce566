# The page: npm's packages, then TypeScript for the API, then one script and one style sheet.
set(npm npm --prefix ${CMAKE_CURRENT_SOURCE_DIR} --loglevel error)

set(packages ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/installed.json)
file(GLOB_RECURSE protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts src/*.tsx src/*.css)
set(bundle ${CMAKE_CURRENT_BINARY_DIR}/page.js ${CMAKE_CURRENT_BINARY_DIR}/page.css)

# Every build folder shares the packages, so a new one must not install them again under the others.
add_custom_command(OUTPUT ${packages} COMMAND ${npm} run packages DEPENDS package-lock.json
  COMMENT "Installing the dashboard's npm packages" VERBATIM)
add_custom_command(OUTPUT ${bundle}
  COMMAND ${npm} run --silent generate
  COMMAND ${npm} run --silent bundle -- --outdir=${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${packages} ${protos} ${sources} package.json tsconfig.json buf.gen.yaml
  COMMENT "Building the dashboard's page" VERBATIM)
add_custom_target(page DEPENDS ${bundle})
add_dependencies(generated page)

add_library(reprise_page STATIC files.cc)
add_dependencies(reprise_page page)
target_include_directories(reprise_page PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(reprise_page PRIVATE --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(reprise_page PROPERTIES UNITY_BUILD OFF CXX_COMPILER_LAUNCHER "")
set_source_files_properties(files.cc PROPERTIES OBJECT_DEPENDS "${bundle}")
