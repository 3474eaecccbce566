// The part of Client that deals with the queue and with sweeps.

#include <algorithm>
#include <limits>

#include "client/api/session.h"

namespace reprise {
namespace {

using Stub = v1::RepriseService::Stub;

template <class Request>
Request AboutSweep(int64_t sweep) {
  Request request;
  request.set_sweep(sweep);
  return request;
}

// Joins pages into one response, until they have `limit` items, or all where that is 0.
template <class Request, class Response, class Count>
Response JoinPages(Client::Session& session,
                   grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                   Request request, int64_t limit, const Count& count) {
  if (limit == 0) limit = std::numeric_limits<int64_t>::max();
  Response all;
  do {
    request.set_page_size(static_cast<int>(std::min<int64_t>(limit - count(all), kRowsAPage)));
    Response page = session.Call(method, request);
    request.set_page_token(page.next_page_token());
    if constexpr (requires { all.clear_sweep(); }) all.clear_sweep();
    all.MergeFrom(page);
    all.set_next_page_token(page.next_page_token());
  } while (count(all) < limit && !request.page_token().empty());
  return all;
}

}  // namespace

v1::ListQueueResponse Client::ListQueue(int64_t limit) {
  return JoinPages(*session_, &Stub::ListQueue, v1::ListQueueRequest(), limit, [](const auto& all) {
    return all.entries().empty() ? 0 : all.entries().rbegin()->position();
  });
}

v1::Sweep Client::CreateSweep(v1::CreateSweepRequest request) {
  MakeRepeatable(request);
  return session_->Call(&Stub::CreateSweep, request).sweep();
}

v1::PreviewSweepResponse Client::PreviewSweep(const v1::SweepPlan& plan) {
  v1::PreviewSweepRequest request;
  *request.mutable_plan() = plan;
  v1::PreviewSweepResponse all;
  session_->Stream(&Stub::PreviewSweep, request, Patience::kBrief,
                   [&](const v1::PreviewSweepResponse& part) { all.MergeFrom(part); });
  return all;
}

v1::GetSweepResponse Client::GetSweep(int64_t sweep, int64_t limit) {
  return JoinPages(*session_, &Stub::GetSweep, AboutSweep<v1::GetSweepRequest>(sweep), limit,
                   [](const auto& all) { return all.trials_size(); });
}

v1::GetSweepResponse Client::WatchSweep(int64_t sweep, int limit, Sink<v1::GetSweepResponse> take) {
  auto request = AboutSweep<v1::WatchSweepRequest>(sweep);
  request.set_page_size(limit);
  v1::GetSweepResponse last;
  session_->Stream(&Stub::WatchSweep, request, Patience::kEndless,
                   [&](const v1::WatchSweepResponse& response) { take(last = response.now()); });
  return last;
}

v1::ListSweepsResponse Client::ListSweeps(int64_t limit) {
  return JoinPages(*session_, &Stub::ListSweeps, v1::ListSweepsRequest(), limit,
                   [](const auto& joined) { return joined.sweeps_size(); });
}

v1::Sweep Client::StopSweep(int64_t sweep, bool now) {
  auto request = AboutSweep<v1::StopSweepRequest>(sweep);
  request.set_now(now);
  return session_->Call(&Stub::StopSweep, request).sweep();
}

v1::Sweep Client::ResumeSweep(int64_t sweep) {
  return session_->Call(&Stub::ResumeSweep, AboutSweep<v1::ResumeSweepRequest>(sweep)).sweep();
}

v1::Sweep Client::UpdateSweep(const v1::UpdateSweepRequest& request) {
  return session_->Call(&Stub::UpdateSweep, request).sweep();
}

}  // namespace reprise
