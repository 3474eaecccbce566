version: v2
inputs:
  - directory: ../../proto
    exclude_paths: [../../proto/reprise/worker]
plugins:
  - local: protoc-gen-es
    out: generated
    opt: [target=js+dts, import_extension=js]
