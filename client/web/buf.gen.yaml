version: v2
clean: true
inputs:
  - directory: ../../proto
    exclude_paths: [../../proto/reprise/worker]
plugins:
  - local: protoc-gen-es
    out: generated
    opt: [target=js+dts, import_extension=js]
