#pragma once

#include <httplib.h>

#include <exception>

namespace reprise {

// The gateway's edge: replies to what a route threw with an HTTP status and a JSON `Failure`, or
// as MLflow would.
void ReplyWithFailure(const httplib::Request& request, httplib::Response& response,
                      const std::exception_ptr& thrown);

}  // namespace reprise
