#pragma once

#include "reprise/v1/run.pb.h"

namespace reprise {

// Checks that the files of the run's spec can be read, and notes their sizes and times. Where
// the caller is a remote client, the run is confined to the same folders from here on.
void StampInputs(v1::Run& run);

// Throws kFailedPrecondition for a file that has changed since then.
void RequireUnchangedInputs(const v1::Run& run);

// For a run that continues: checks that its data files, wherever they now are, hold the bytes on
// which it has trained, and stamps them anew. Reads only those whose stamp has changed.
void RestampSameData(v1::Run& run);

}  // namespace reprise
