#pragma once

#include "reprise/v1/service.pb.h"
#include "server/store/store.h"

// The answers to the calls of the same names. Jobs go on writing during each.

namespace reprise {

v1::PinSnapshotResponse PinSnapshot(Store& store, const v1::PinSnapshotRequest& request);
v1::CollectGarbageResponse CollectGarbage(Store& store);
v1::BackUpStoreResponse BackUpStore(Store& store, const v1::BackUpStoreRequest& request);
v1::CheckStoreResponse CheckStore(Store& store, const v1::CheckStoreRequest& request);

}  // namespace reprise
