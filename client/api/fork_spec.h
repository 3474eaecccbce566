#pragma once

#include "core/spec/load.h"
#include "reprise/v1/run.pb.h"

namespace reprise {

// The spec of a fork of this run, with `key=value` overrides.
inline v1::JobSpec ForkSpec(const v1::Run& parent, std::span<const std::string> overrides) {
  v1::JobSpec spec = parent.spec();
  spec.set_name(parent.name() + "-fork");
  // The parent's transfers would overwrite what it has learned since.
  spec.mutable_model()->clear_transfer();
  ApplyOverrides(spec, overrides);
  return spec;
}

}  // namespace reprise
