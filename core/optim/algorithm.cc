#include "core/optim/algorithm.h"

#include <map>

#include "core/spec/fields.h"

namespace reprise {

std::unique_ptr<Algorithm> MakeAlgorithm(const v1::Algorithm& spec) {
  static const std::map<std::string, AlgorithmMaker*> kMakers{
      {"sgd", MakeSgd},         {"adagrad", MakeAdagrad}, {"adadelta", MakeAdadelta},
      {"rmsprop", MakeRmsProp}, {"adam", MakeAdam},       {"adamw", MakeAdam},
      {"amsgrad", MakeAdam},
  };
  return kMakers.at(KindOf(spec))(spec);
}

}  // namespace reprise
