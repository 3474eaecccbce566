#include <algorithm>

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/model/exported/archive.h"
#include "core/model/exported/graph.h"

namespace reprise::exported {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxCalls = 200'000;

class Compiler {
 public:
  explicit Compiler(Graph& graph) : graph_(graph) {}

  void Compile(const v1::Program& program) {
    Scope scope;
    for (const v1::ProgramTensor& tensor : program.tensors()) {
      const int slot = NewSlot();
      for (const std::string& name : tensor.values()) scope[name] = slot;
    }
    const Json json = ParseShallowJson(program.graph());
    for (const Json& input : json.at("inputs")) AddInput(input, scope);
    graph_.outputs = AddCalls(json, scope, /*records_gradient=*/true);
    if (in_evaluation_mode_ && !in_training_mode_) {
      throw Unfit(
          "it was exported in evaluation mode, so dropout and batch norm would never train");
    }
    FindShortcuts();
    FindSpentSlots();
  }

 private:
  int NewSlot() {
    storage_.push_back(graph_.slots);
    last_change_.push_back(-1);
    return graph_.slots++;
  }

  void AddInput(const Json& json, Scope& scope) {
    GraphInput& input = graph_.inputs.emplace_back(json.at("name"), TypeNumbered(json.at("dtype")));
    for (const Json& size : json.at("sizes"))
      input.sizes.push_back(size.value("as_int", int64_t{0}));
    if (input.sizes.empty() || input.sizes[0] != 0) {
      throw Unfit(fmt::format("its input {} has a fixed batch size", Quoted(input.name)));
    }
    ragged_ |= std::ranges::count(input.sizes, 0) > 1;
    scope[input.name] = NewSlot();
  }

  Operand Read(const Json& json, const Scope& scope, const c10::Type* wanted = nullptr) const {
    return Operand::Parse(json, wanted, scope, graph_.device);
  }

  // Returns the graph's outputs.
  std::vector<Operand> AddCalls(const Json& graph, Scope& scope, bool records_gradient) {
    for (const Json& node : graph.at("nodes")) {
      const std::string target = node.at("target");
      if (target == "torch.ops.higher_order.wrap_with_set_grad_enabled") {
        AddGradientBlock(node, scope);
      } else if (!IsAnnotation(target)) {
        AddCall(node, target, scope);
        graph_.calls.back().records_gradient = records_gradient;
      }
    }
    std::vector<Operand> outputs;
    for (const Json& output : graph.at("outputs")) outputs.push_back(Read(output, scope));
    return outputs;
  }

  // `with torch.no_grad():` takes a flag, a graph, and that graph's inputs.
  void AddGradientBlock(const Json& node, Scope& scope) {
    const Json& arguments = node.at("inputs");
    const Json& block = arguments.at(1).at("arg").at("as_graph").at("graph");
    Scope inner;
    size_t position = 2;
    for (const Json& input : block.at("inputs")) {
      Bind(input, Read(arguments.at(position++).at("arg"), scope), inner);
    }
    const auto outputs = AddCalls(block, inner, arguments.at(0).at("arg").at("as_bool"));
    position = 0;
    for (const Json& output : node.at("outputs")) Bind(output, outputs.at(position++), scope);
  }

  static void Bind(const Json& named, const Operand& value, Scope& scope) {
    if (value.form == Operand::kSlot) scope[named.begin().value().begin().value()] = value.slot;
  }

  void AddCall(const Json& node, const std::string& target, Scope& scope) {
    if (graph_.calls.size() == kMaxCalls) throw Invalid("it makes over {} calls", kMaxCalls);
    Call call{.name = fmt::format("{} ({})", node.value("name", "a call"), target),
              .size_function = FindSizeFunction(target)};
    const c10::FunctionSchema* schema = nullptr;
    if (call.size_function != nullptr) {
      for (const Json& input : node.at("inputs"))
        call.operands.push_back(Read(input.at("arg"), scope));
      call.operands.resize(2, {.constant = 0});
    } else {
      schema = &call.handle.emplace(FindOperator(target)).schema();
      ReadOperands(node.at("inputs"), *schema, scope, call);
      NoteModes(*schema, call);
      // Tensors may be laid out otherwise than at export, and `reshape` is a view where one can be.
      if (target == "torch.ops.aten.view.default")
        call.handle = FindOperator("torch.ops.aten.reshape.default");
      if (target == "torch.ops.aten.view_as.default")
        call.handle = FindOperator("torch.ops.aten.reshape_as.default");
    }
    for (const Json& output : node.at("outputs")) call.results.push_back(AddResult(output, scope));
    if (schema != nullptr) NoteAliases(*schema, call);
    graph_.calls.push_back(std::move(call));
  }

  void ReadOperands(const Json& given, const c10::FunctionSchema& schema, const Scope& scope,
                    Call& call) const {
    for (const c10::Argument& argument : schema.arguments()) {
      const auto found = std::find_if(given.begin(), given.end(), [&](const Json& input) {
        return input.at("name") == argument.name();
      });
      const auto& standard = argument.default_value();
      if (found != given.end()) {
        call.operands.push_back(Read(found->at("arg"), scope, argument.type().get()));
      } else if (standard) {
        call.operands.push_back({.constant = *standard});
      } else {
        throw Invalid("it is damaged: {} lacks `{}`", Quoted(call.name), argument.name());
      }
    }
  }

  Operand AddResult(const Json& output, Scope& scope) {
    const std::string& tag = output.begin().key();
    const Json& value = output.begin().value();
    const auto named = [&](const Json& name, c10::TypeKind kind) -> Operand {
      return {
          .form = Operand::kSlot, .slot = scope[name.begin().value()] = NewSlot(), .wanted = kind};
    };
    if (tag == "as_none") return {};
    if (tag == "as_sym_int") return named(value, c10::TypeKind::IntType);
    if (tag == "as_sym_bool") return named(value, c10::TypeKind::BoolType);
    if (tag != "as_tensors") return named(value, c10::TypeKind::AnyType);
    Operand list{.form = Operand::kTensors};
    for (const Json& item : value) list.items.push_back(named(item, c10::TypeKind::AnyType));
    return list;
  }

  // The graph is that of training. These arguments are all that make evaluation differ.
  void NoteModes(const c10::FunctionSchema& schema, Call& call) {
    const auto& arguments = schema.arguments();
    // A norm with no running statistics uses the batch's in either mode.
    const auto mean = schema.argumentIndexWithName("running_mean");
    if (mean && call.operands[*mean].form == Operand::kConstant) return;
    for (size_t i = 0; i < arguments.size(); ++i) {
      const std::string& name = arguments[i].name();
      if (name == "dropout_p") call.in_evaluation.emplace_back(i, 0.0);
      if (name != "train" && name != "training" && name != "use_input_stats") continue;
      (call.operands[i].constant.toBool() ? in_training_mode_ : in_evaluation_mode_) = true;
      call.in_evaluation.emplace_back(i, false);
    }
  }

  void NoteAliases(const c10::FunctionSchema& schema, const Call& call) {
    const auto& arguments = schema.arguments();
    for (size_t i = 0; i < arguments.size(); ++i) {
      const c10::AliasInfo* alias = arguments[i].alias_info();
      if (alias == nullptr || call.operands[i].form != Operand::kSlot) continue;
      const int storage = storage_[call.operands[i].slot];
      if (alias->isWrite()) last_change_[storage] = std::ssize(graph_.calls);
      for (const Operand& result : call.results) {
        result.ForEachSlot([&](int slot) { storage_[slot] = storage; });
      }
    }
  }

  void FindShortcuts() {
    const auto tensors = static_cast<int>(graph_.tensors.size());
    for (int slot = 0; slot < tensors; ++slot) {
      if (last_change_[slot] >= 0) graph_.changed_tensors.push_back(slot);
    }
    for (int64_t i = 0; i < std::ssize(graph_.calls); ++i) {
      Call& call = graph_.calls[i];
      if (!call.handle || call.operands.empty() || call.operands[0].slot < 0) continue;
      std::vector<Parameter*> parameters;
      for (const Operand& operand : call.operands) {
        const int slot = operand.slot;
        const bool plain = slot >= 0 && slot < tensors && last_change_[slot] < 0;
        parameters.push_back(plain ? graph_.tensors[slot] : nullptr);
      }
      call.shortcut = FindShortcut({call.handle->schema().name(), parameters,
                                    last_change_[storage_[call.operands[0].slot]] > i, ragged_});
    }
  }

  void FindSpentSlots() {
    std::vector<bool> needed(graph_.slots);
    for (const Operand& output : graph_.outputs)
      output.ForEachSlot([&](int slot) { needed[slot] = true; });
    for (auto call = graph_.calls.rbegin(); call != graph_.calls.rend(); ++call) {
      const auto note = [&](int slot) {
        if (!needed[slot]) call->spent.push_back(slot);
        needed[slot] = true;
      };
      for (const Operand& result : call->results) result.ForEachSlot(note);
      for (const Operand& operand : call->operands) operand.ForEachSlot(note);
    }
  }

  Graph& graph_;
  // For each slot, the one whose memory it is a view of, and the last call that changes that.
  std::vector<int> storage_;
  std::vector<int64_t> last_change_;
  bool ragged_ = false;
  bool in_training_mode_ = false;
  bool in_evaluation_mode_ = false;
};

}  // namespace

Graph Graph::Compile(const v1::Program& program, std::vector<Parameter*> tensors,
                     at::Device device) try {
  Graph graph{.device = device, .tensors = std::move(tensors)};
  Compiler(graph).Compile(program);
  return graph;
} catch (const Error& error) {
  throw Invalid("model.exported: {}", error.what());
} catch (const std::exception& error) {
  throw Invalid("model.exported: its graph is damaged: {}", Quoted(error.what()));
}

}  // namespace reprise::exported
