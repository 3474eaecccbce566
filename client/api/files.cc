// The part of Client that deals with runs' files.

#include <limits>

#include "client/api/session.h"
#include "common/rpc/protocol.h"
#include "common/text/file_path.h"

namespace reprise {
namespace {

template <class Request>
Request AboutFile(const std::string& run, const std::string& path) {
  // The server checks it too, but protobuf cannot carry every text.
  if (!path.empty()) RequireFilePath(path);
  Request request;
  request.set_run(run);
  request.set_path(path);
  return request;
}

}  // namespace

Client::Upload::Upload(Client& client, const std::string& run, const std::string& path)
    : client_(client), part_(AboutFile<v1::WriteFileRequest>(run, path)) {
  part_.set_upload_id(NewToken());
}

void Client::Upload::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (part_.data().size() == kPayloadBytes) SendPart();
    const std::string_view taken = bytes.substr(0, kPayloadBytes - part_.data().size());
    part_.mutable_data()->append(taken);
    bytes.remove_prefix(taken.size());
  }
}

void Client::Upload::Finish() {
  part_.set_last(true);
  SendPart();
}

void Client::Upload::SendPart() {
  client_.session_->Call(&Session::Stub::WriteFile, part_);
  part_.set_offset(part_.offset() + std::ssize(part_.data()));
  part_.clear_data();
}

void Client::WriteFile(const std::string& run, const std::string& path, std::istream& content) {
  Upload upload(*this, run, path);
  for (std::string buffer(size_t{64} << 10, '\0'); content;) {
    content.read(buffer.data(), std::ssize(buffer));
    upload.Write({buffer.data(), static_cast<size_t>(content.gcount())});
  }
  if (!content.eof()) throw Invalid("cannot read the content of {}", Quoted(path));
  upload.Finish();
}

v1::ReadFileResponse Client::ReadFilePart(const v1::ReadFileRequest& request) {
  RequireFilePath(request.path());
  return session_->Call(&Session::Stub::ReadFile, request);
}

void Client::ReadFile(const std::string& run, const std::string& path, Sink<std::string> take) {
  for (auto request = AboutFile<v1::ReadFileRequest>(run, path);;) {
    const v1::ReadFileResponse part = ReadFilePart(request);
    take(part.data());
    request.set_version(part.file().version());
    request.set_offset(request.offset() + std::ssize(part.data()));
    if (request.offset() >= part.file().size()) return;
  }
}

std::vector<v1::FileInfo> Client::ListFiles(const std::string& run, const std::string& path,
                                            bool recursive) {
  std::vector<v1::FileInfo> files;
  auto request = AboutFile<v1::ListFilesRequest>(run, path);
  request.set_recursive(recursive);
  request.set_page_size(std::numeric_limits<int32_t>::max());
  session_->ForEachPage(&Session::Stub::ListFiles, std::move(request), [&](const auto& page) {
    files.insert(files.end(), page.files().begin(), page.files().end());
  });
  return files;
}

void Client::DeleteFiles(const std::string& run, const std::string& path) {
  session_->Call(&Session::Stub::DeleteFiles, AboutFile<v1::DeleteFilesRequest>(run, path));
}

}  // namespace reprise
