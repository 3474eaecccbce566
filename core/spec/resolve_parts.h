#pragma once

// Resolve, part by part: the checks and defaults that involve more than one field.

#include "reprise/v1/spec.pb.h"

namespace reprise {

void ResolveModel(v1::ModelSpec& model);
// The part of it that gives default names, by which an override may already call them.
void NameLayersAndHeads(v1::ModelSpec& model);
void ResolveOptimizer(v1::OptimizerSpec& optimizer, const v1::TrainSpec& train);

// Throws KeyError for a pattern of layers that matches no name in the model.
void CheckLayerPatterns(v1::JobSpec& spec);

}  // namespace reprise
