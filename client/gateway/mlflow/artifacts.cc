#include "client/gateway/mlflow/artifacts.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "client/gateway/mlflow/calls.h"
#include "client/gateway/mlflow/terms.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace reprise::mlflow {
namespace {

struct Location {
  std::string run;
  std::string path;
};

// A file system would read `a//b/./` as `a/b`, and scripts count on that. `..` stays, to be
// refused.
std::vector<std::string> NamesIn(std::string_view path) {
  return absl::StrSplit(path, '/',
                        [](std::string_view name) { return !name.empty() && name != "."; });
}

Location Locate(std::string_view location) {
  const std::vector<std::string> names = NamesIn(location);
  if (names.size() < 2 || names[1] != "artifacts") {
    throw Error(Code::kNotFound, "{} is in no run; artifacts are under RUN/artifacts",
                Quoted(location));
  }
  return {.run = std::to_string(ParseId("run", names[0])),
          .path = absl::StrJoin(names.begin() + 2, names.end(), "/")};
}

// A file lists nothing.
std::vector<v1::FileInfo> Children(Client& client, const Location& folder) {
  std::vector<v1::FileInfo> files = client.ListFiles(folder.run, folder.path, /*recursive=*/false);
  std::erase_if(files, [&](const v1::FileInfo& file) {
    return file.path() == folder.path || file.path() == kHiddenFolder;
  });
  return files;
}

Json FilesJson(Client& client, const Location& folder, bool whole_paths) {
  Json files = Json::array();
  for (const v1::FileInfo& file : Children(client, folder)) {
    const std::string& path = file.path();
    Json& entry = files.emplace_back();
    entry["path"] = whole_paths ? path : path.substr(path.rfind('/') + 1);
    entry["is_dir"] = file.folder();
    if (!file.folder()) entry["file_size"] = file.size();
  }
  return files;
}

}  // namespace

Json ListArtifacts(Client& client, const Json& request) {
  const Location folder = Locate(RunOf(request) + "/artifacts/" + Text(request, "path"));
  return {{"root_uri", ArtifactUri(folder.run)},
          {"files", FilesJson(client, folder, /*whole_paths=*/true)}};
}

Json ListProxiedArtifacts(Client& client, const Json& request) {
  return {{"files", FilesJson(client, Locate(Text(request, "path")), /*whole_paths=*/false)}};
}

void UploadArtifact(Client& client, std::string_view location, const httplib::ContentReader& read) {
  const Location file = Locate(location);
  Client::Upload upload(client, file.run, file.path);
  // The sender reads no reply until it has sent everything, so a failure waits for the end.
  std::exception_ptr failure;
  const bool whole = read([&](const char* data, size_t size) {
    try {
      if (!failure) upload.Write({data, size});
    } catch (const Error&) {
      failure = std::current_exception();
    }
    return true;
  });
  if (failure) std::rethrow_exception(failure);
  if (!whole) throw Invalid("the upload of {} broke off", Quoted(file.path));
  upload.Finish();
}

void DownloadArtifact(Client& client, std::string_view location, httplib::Response& response) {
  const Location file = Locate(location);
  v1::ReadFileRequest request;
  request.set_run(file.run);
  request.set_path(file.path);
  v1::ReadFileResponse part = client.ReadFilePart(request);
  request.set_version(part.file().version());
  const size_t size = part.file().size();

  // Whatever it holds, no browser may show it as a page of the dashboard's origin.
  constexpr const char* kBytes = "application/octet-stream";
  response.set_header("Content-Disposition", "attachment");
  response.set_header("Content-Security-Policy", "sandbox");
  if (size == part.data().size()) return response.set_content(part.data(), kBytes);
  auto provide = [&client, request, part = std::move(part)](size_t offset, size_t length,
                                                            httplib::DataSink& sink) mutable {
    try {
      if (std::cmp_not_equal(offset, request.offset())) {
        request.set_offset(static_cast<int64_t>(offset));
        part = client.ReadFilePart(request);
      }
    } catch (const Error&) {
      // The status has gone out, so the reply can only fall short of its length.
      return false;
    }
    return sink.write(part.data().data(), std::min(length, part.data().size()));
  };
  response.set_content_provider(size, kBytes, std::move(provide));
}

void DeleteArtifacts(Client& client, std::string_view location) {
  const Location target = Locate(location);
  if (!target.path.empty()) return client.DeleteFiles(target.run, target.path);
  for (const v1::FileInfo& file : Children(client, target))
    client.DeleteFiles(target.run, file.path());
}

}  // namespace reprise::mlflow
