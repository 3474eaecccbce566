#include "core/data/fingerprint.h"

#include <xxhash.h>

#include <fstream>
#include <memory>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/data/images/files.h"
#include "core/spec/files.h"

namespace reprise {

Fingerprints FingerprintData(const v1::DataSpec& data) {
  Fingerprints fingerprints;
  std::string block(size_t{1} << 18, '\0');
  for (const std::filesystem::path& file : DataFiles(data)) {
    const bool folder = std::filesystem::is_directory(file);
    if (!folder) CheckReadable(file);
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                         XXH3_freeState);
    XXH3_128bits_reset(state.get());
    int64_t size = 0;
    for (const std::string& name : folder ? ListImages(file) : std::vector<std::string>()) {
      XXH3_128bits_update(state.get(), name.c_str(), name.size() + 1);
    }
    for (std::ifstream in(file, std::ios::binary); in && !folder; size += in.gcount()) {
      in.read(block.data(), std::ssize(block));
      XXH3_128bits_update(state.get(), block.data(), in.gcount());
    }
    const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
    v1::FileFingerprint& fingerprint = *fingerprints.Add();
    fingerprint.set_path(file.string());
    fingerprint.set_size(size);
    fingerprint.set_hash(fmt::format("{:016x}{:016x}", hash.high64, hash.low64));
  }
  return fingerprints;
}

void AddImages(uint64_t images_hash, Fingerprints& fingerprints) {
  if (images_hash == 0) return;
  v1::FileFingerprint& fingerprint = *fingerprints.Add();
  fingerprint.set_path("an image of " + fingerprints[0].path());
  fingerprint.set_hash(fmt::format("{:032x}", images_hash));
}

void CheckSameData(const Fingerprints& now, const Fingerprints& before) {
  for (int i = 0; i < now.size(); ++i) {
    if (i >= before.size() || now[i].hash() != before[i].hash()) {
      throw Error(Code::kFailedPrecondition,
                  "{} has changed since the run began. Put the old file back, name a copy of it "
                  "when you resume (data.train=PATH), or fork the run to train on the new data",
                  now[i].path());
    }
  }
}

}  // namespace reprise
