#pragma once

#include <google/protobuf/repeated_ptr_field.h>

#include "reprise/v1/data.pb.h"
#include "reprise/v1/training.pb.h"

namespace reprise {

using Fingerprints = google::protobuf::RepeatedPtrField<v1::FileFingerprint>;

Fingerprints FingerprintData(const v1::DataSpec& data);

// Images in files of their own are known only once they are read: adds a Dataset's hash of them.
void AddImages(uint64_t images_hash, Fingerprints& fingerprints);

// Whether the files hold the same bytes, in order. `now` may still lack the images.
bool IsSameData(const Fingerprints& now, const Fingerprints& before);

// Throws kFailedPrecondition, naming the file, unless the bytes are the same. Paths may differ,
// and `now` may still lack the images.
void CheckSameData(const Fingerprints& now, const Fingerprints& before);

}  // namespace reprise
