#pragma once

// Messages as HTTP bodies, in protobuf's standard JSON. That quotes 64-bit integers, NaN and the
// infinities, so nothing is rounded or lost.

#include <google/protobuf/json/json.h>
#include <httplib.h>

#include "core/base/error.h"

namespace reprise {

inline void ReadJson(const httplib::Request& request, google::protobuf::Message& message) {
  const absl::Status status = google::protobuf::json::JsonStringToMessage(request.body, &message);
  if (!status.ok()) throw Invalid("the body is no {}: {}", message.GetTypeName(), status.message());
}

inline void WriteJson(const google::protobuf::Message& message, httplib::Response& response) {
  std::string json;
  const absl::Status status = google::protobuf::json::MessageToJsonString(message, &json);
  if (!status.ok()) throw Error(Code::kInternal, "cannot write the reply: {}", status.message());
  response.set_content(std::move(json), "application/json");
}

}  // namespace reprise
