#pragma once

#include "reprise/v1/run.pb.h"

namespace reprise {

// Checks that the files of the run's spec can be read, and notes their sizes and times.
void StampInputs(v1::Run& run);

// Throws kFailedPrecondition for a file that has changed since then.
void RequireUnchangedInputs(const v1::Run& run);

// For a run that continues: checks that its data files, wherever they now are, hold the bytes on
// which it has trained, and stamps them anew. Reads only those whose stamp has changed.
void RestampSameData(v1::Run& run);

}  // namespace reprise
