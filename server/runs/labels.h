#pragma once

#include <string>

#include "reprise/v1/service.pb.h"
#include "server/store/store.h"

namespace reprise {

// Throws kInvalidArgument for a name, a tag or the like that is empty or too long.
void RequireLabel(const char* what, const std::string& text);

// Adds those that the run lacks. Throws kInvalidArgument beyond the limit.
void AddTags(v1::Run& run, const google::protobuf::RepeatedPtrField<std::string>& tags);

// Throws kInvalidArgument beyond the limit.
void SetNotes(v1::Run& run, const std::string& notes);

// Adds or replaces them. Throws kInvalidArgument beyond the limits.
void SetKeyedTags(google::protobuf::Map<std::string, std::string>& tags,
                  const google::protobuf::Map<std::string, std::string>& changes);

v1::UpdateRunResponse UpdateRun(Store& store, const v1::UpdateRunRequest& request);

}  // namespace reprise
