#pragma once

#include <c10/core/Device.h>

#include <functional>
#include <string>

#include "reprise/v1/spec.pb.h"

namespace reprise {

// Sets this thread and its helpers up to compute as the spec says, the same way every time, then
// calls `work` with the device. Turns LibTorch's errors into Errors. The precision and the
// allocator's settings are the whole process's.
void WithRuntime(const v1::JobSpec& spec, const std::function<void(c10::Device)>& work);

// All that results depend on, beside the spec, the data and the build.
std::string DescribePlatform(const v1::JobSpec& spec, c10::Device device);

}  // namespace reprise
