#pragma once

#include "client/api/client.h"

namespace reprise {

struct DrawnCurve {
  v1::ReadCurveResponse buckets;
  // Whether its steps are the points' places in the order of logging, from 0.
  bool numbered = false;
};

// A metric as charts show it. A script that gives no steps leaves every point at step 0, so such a
// metric's points are numbered, and the request's range is one of those numbers.
DrawnCurve ReadDrawnCurve(Client& client, const v1::ReadCurveRequest& request);

}  // namespace reprise
