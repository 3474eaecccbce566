#include "client/api/session.h"

#include <thread>

#include "client/api/local_server.h"
#include "common/rpc/calls.h"
#include "common/rpc/protocol.h"

namespace reprise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLocalPause{50};
constexpr std::chrono::milliseconds kRemotePause{250};
constexpr std::chrono::seconds kNoticeAfter{1};
constexpr std::chrono::seconds kBriefPatience{10};

// A server that is stopping cancels the calls that it has not begun.
bool IsOutage(const grpc::Status& status) {
  return status.error_code() == grpc::UNAVAILABLE || status.error_code() == grpc::CANCELLED;
}

}  // namespace

Client::Session::Session(ClientOptions options) : options_(std::move(options)) {
  if (options_.address.empty()) home_.emplace(options_.home);
}

std::string Client::Session::ServerName() const {
  return home_ ? "the server of " + home_->folder().string() : "the server at " + options_.address;
}

grpc::Status Client::Session::Try(Patience patience, Attempt attempt) {
  if (!stub_) {
    if (home_ && options_.starts_server && !reached_) EnsureServer(*home_);
    if (home_ && !home_->ServerListens()) return {grpc::UNAVAILABLE, "it is not running"};
    stub_ = v1::RepriseService::NewStub(
        Dial(home_ ? home_->Address() : options_.address, options_.token));
  }
  // Such a call may see the server stop before any reply, and must not then start another.
  if (home_ && patience == Patience::kEndless) reached_ = true;
  grpc::ClientContext context;
  Identify(context, options_.token);
  return attempt(*stub_, context);
}

void Client::Session::Repeat(const Patience& patience, Attempt attempt) {
  Clock::time_point outage_start = Clock::now();
  for (bool noticed = false;; std::this_thread::sleep_for(home_ ? kLocalPause : kRemotePause)) {
    const Clock::time_point try_start = Clock::now();
    const grpc::Status status = Try(patience, attempt);
    if (status.error_code() == grpc::UNIMPLEMENTED) {
      throw Error(Code::kUnimplemented, "{} is older than this client ({}): {}{}", ServerName(),
                  Version(), status.error_message(),
                  home_ ? "; run `reprise server stop`, and the next command starts a new one, "
                          "under which running jobs continue"
                        : "");
    }
    if (!IsOutage(status)) {
      reached_ = true;
      return ThrowIfFailed(status);
    }
    stub_.reset();
    if (Clock::now() - try_start > kNoticeAfter) {
      // It was connected for a while, so this is a new outage.
      outage_start = Clock::now();
      noticed = false;
    }
    const auto outage = Clock::now() - outage_start;
    const bool may_come = reached_ || (home_ && options_.starts_server);
    if (!may_come || patience == Patience::kNone ||
        (patience == Patience::kBrief && outage > kBriefPatience)) {
      throw Error(Code::kUnavailable, "cannot reach {}: {}{}", ServerName(), status.error_message(),
                  reached_ || home_
                      ? ""
                      : "; set REPRISE_SERVER and all of REPRISE_TOKEN as the server printed them");
    }
    if (outage > kNoticeAfter && !std::exchange(noticed, true) && options_.on_waiting) {
      options_.on_waiting();
    }
  }
}

}  // namespace reprise
