#include "core/data/fingerprint.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/data/images/files.h"
#include "core/spec/files.h"

namespace reprise {
namespace {

Fingerprints::const_iterator FirstChanged(const Fingerprints& now, const Fingerprints& before) {
  const auto hash = &v1::FileFingerprint::hash;
  return std::ranges::mismatch(now, before, {}, hash, hash).in1;
}

}  // namespace

Fingerprints FingerprintData(const v1::DataSpec& data) {
  Fingerprints fingerprints;
  for (const std::filesystem::path& file : DataFiles(data)) {
    v1::FileFingerprint& fingerprint = *fingerprints.Add();
    fingerprint.set_path(file.string());
    if (std::filesystem::is_directory(file)) {
      std::string names;
      for (const std::string& name : ListImages(file)) names += name + '\0';
      fingerprint.set_size(0);
      fingerprint.set_hash(HashBytes(names));
    } else {
      CheckReadable(file);
      fingerprint.set_size(static_cast<int64_t>(std::filesystem::file_size(file)));
      fingerprint.set_hash(HashFile(file));
    }
  }
  return fingerprints;
}

void AddImages(uint64_t images_hash, Fingerprints& fingerprints) {
  if (images_hash == 0) return;
  v1::FileFingerprint& fingerprint = *fingerprints.Add();
  fingerprint.set_path("an image of " + fingerprints[0].path());
  fingerprint.set_hash(fmt::format("{:032x}", images_hash));
}

bool IsSameData(const Fingerprints& now, const Fingerprints& before) {
  return FirstChanged(now, before) == now.end();
}

void CheckSameData(const Fingerprints& now, const Fingerprints& before) {
  const auto changed = FirstChanged(now, before);
  if (changed == now.end()) return;
  throw Error(Code::kFailedPrecondition,
              "{} has changed since the run began. Put the old file back, name a copy of it "
              "when you resume (data.train=PATH), or fork the run to train on the new data",
              changed->path());
}

}  // namespace reprise
