#pragma once

#include <httplib.h>

namespace reprise {

// Replies with one of the page's files. Any other path is a view, which the page itself finds.
void ServePage(const httplib::Request& request, httplib::Response& response);

// Refuses, and tells a person how to get in.
void ServeLockedPage(httplib::Response& response);

}  // namespace reprise
