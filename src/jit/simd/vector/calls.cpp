#include <llvm/Support/xxhash.h>

#include "abi/lane_shape.h"
#include "jit/lower/warp_service.h"
#include "jit/simd/vector/chunk.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

using abi::BlockContext;

Value* variableAddress(Chunk& chunk, uint64_t index) {
  Value* table = chunk.contextField(chunk.builder.getPtrTy(), offsetof(BlockContext, variables));
  IRBuilder<> entry(chunk.output.getEntryBlock().getTerminator());
  LoadInst* address = entry.CreateLoad(entry.getInt64Ty(),
                                       entry.CreateConstGEP1_64(entry.getInt64Ty(), table, index));
  address->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(entry.getContext(), {}));
  return address;
}

/// The value of a marker that describes the launch, for the chunk's first thread.
Value* launchValue(Chunk& chunk, CallInst& call, Marker marker) {
  const auto field = [&](size_t offset) { return chunk.contextField(call.getType(), offset); };
  const auto axis = [&] { return constantOperand(call, 0); };
  const auto window = [&](size_t offset) {
    Value* host = field(offset);
    return chunk.builder.CreateSub(host, field(offsetof(BlockContext, storageOffset)));
  };
  switch (marker) {
    case Marker::ThreadIndex: return chunk.output.getArg(kFirstThread + axis());
    case Marker::ScheduledLanes: return chunk.output.getArg(kScheduledLanes);
    case Marker::BlockIndex: return field(offsetof(BlockContext, blockIndex) + 4 * axis());
    case Marker::GridSize: return field(offsetof(BlockContext, grid) + 4 * axis());
    case Marker::ClusterSize: return field(offsetof(BlockContext, cluster) + 4 * axis());
    case Marker::Rank: return field(offsetof(BlockContext, rank));
    case Marker::IsInCluster: return field(offsetof(BlockContext, isInCluster));
    case Marker::DynamicSharedBytes: return field(offsetof(BlockContext, dynamicSharedBytes));
    case Marker::Processor: return field(offsetof(BlockContext, processor));
    case Marker::ProcessorCount: return field(offsetof(BlockContext, processorCount));
    case Marker::IsCooperative: return field(offsetof(BlockContext, isCooperative));
    case Marker::LaunchId: return field(offsetof(BlockContext, launchId));
    case Marker::TextureViews: return field(offsetof(BlockContext, textures));
    case Marker::StorageOffset: return field(offsetof(BlockContext, storageOffset));
    case Marker::VariableAddress: return variableAddress(chunk, constantOperand(call, 0));
    case Marker::SharedWindow: return window(offsetof(BlockContext, shared));
    case Marker::FrameWindow: return window(offsetof(BlockContext, frame));
    case Marker::ParameterWindow: return window(offsetof(BlockContext, parameters));
    default: return nullptr;
  }
}

void emitService(Chunk& chunk, CallInst& call, Mask mask) {
  SmallVector<Value*> operands = {chunk.output.getArg(kContext)};
  for (Value* argument : call.args()) operands.push_back(chunk.values.narrowest(argument));
  const StringRef name = call.getCalledFunction()->getName();
  if (name.ends_with("textureFetch"))
    chunk.compilation.explain(tr("the fetch at {0} serves one thread at a time", placeOf(call)));
  Type* result = call.getType()->isVoidTy() ? nullptr : call.getType();
  Value* results =
      chunk.builder.forEachLane(mask, operands, result, false, [&](ArrayRef<Value*> scalars) {
        return callService(chunk.builder, name, call.getType(), scalars);
      });
  if (result) chunk.values.defineFromVector(&call, results);
}

Constant* describe(Module& module, const Shape& shape, unsigned bits) {
  abi::LaneShape described{0, shape.isVarying() ? abi::kWarpSize : shape.leaders().size(),
                           maskTrailingOnes<uint64_t>(bits)};
  for (const unsigned lane : seq(abi::kWarpSize)) {
    described.groups[lane] = shape.isVarying() ? lane : shape.group(lane);
    described.offsets[lane] = shape.offset(lane);
  }
  const ArrayRef bytes(reinterpret_cast<const uint8_t*>(&described), sizeof described);
  described.hash = xxh3_64bits(bytes);
  Constant* data = ConstantDataArray::get(module.getContext(), bytes);
  const std::string name = "shape." + std::to_string(described.hash);
  return module.getOrInsertGlobal(name, data->getType(), [&] {
    auto* variable =
        new GlobalVariable(module, data->getType(), true, GlobalValue::PrivateLinkage, data, name);
    variable->setAlignment(Align::Of<abi::LaneShape>());
    return variable;
  });
}

std::array<Value*, 2> shapedOperand(Chunk& chunk, Value* address, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Shape shape = chunk.shapes.of(address);
  // The index of a leader that is off may well have wrapped around.
  if (shape.assumesNoWrap && mask != nullptr) shape = Shape::varying();
  Constant* description =
      describe(*chunk.output.getParent(), shape, address->getType()->getIntegerBitWidth());
  Type* word = builder.getInt64Ty();
  if (shape.isVarying()) {
    Value* all = builder.CreateZExt(chunk.values.vector(address), builder.wide(word));
    return {description, builder.spill(builder.CreateFreeze(all))};
  }
  Value* leaders = builder.createVariable(ArrayType::get(word, shape.leaders().size()));
  for (const auto [group, leader] : enumerate(shape.leaders())) {
    Value* number = builder.CreateZExt(chunk.values.lane(address, leader), word);
    builder.CreateStore(builder.CreateFreeze(number),
                        builder.CreateConstGEP1_64(word, leaders, group));
  }
  return {description, leaders};
}

Value* arrayOperand(Chunk& chunk, Value* operand) {
  Value* vector = chunk.values.vector(operand);
  auto* constant = dyn_cast<Constant>(vector);
  if (constant == nullptr) return chunk.builder.spill(chunk.builder.CreateFreeze(vector));
  auto* array = new GlobalVariable(*chunk.output.getParent(), constant->getType(), true,
                                   GlobalValue::PrivateLinkage, constant);
  array->setAlignment(Align(64));
  return array;
}

void emitWarpService(Chunk& chunk, CallInst& call, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  SmallVector<Value*> arguments = {chunk.output.getArg(kContext), chunk.output.getArg(kFirstThread),
                                   builder.toBits(mask)};
  AllocaInst* results = nullptr;
  if (!call.getType()->isVoidTy()) {
    arguments.push_back(results =
                            builder.spill(Constant::getNullValue(builder.wide(call.getType()))));
  }
  for (const auto [index, argument] : enumerate(call.args())) {
    if (call.paramHasAttr(index, Attribute::InReg)) {
      arguments.push_back(chunk.values.lane(argument, 0));
    } else if (call.getAttributes().hasParamAttr(index, lower::kShapedOperand)) {
      append_range(arguments, shapedOperand(chunk, argument, mask));
    } else if (argument->getType()->isIntegerTy(1)) {
      arguments.push_back(builder.toBits(builder.CreateFreeze(emitCondition(chunk, argument))));
    } else {
      arguments.push_back(arrayOperand(chunk, argument));
    }
  }
  callService(builder, call.getCalledFunction()->getName(), builder.getVoidTy(), arguments);
  if (results)
    chunk.values.define(&call, {builder.CreateAlignedLoad(results->getAllocatedType(), results,
                                                          results->getAlign())});
}

/// A routine is a chunk too. It runs for all lanes, since it touches only its own arrays.
void emitRoutineCall(Chunk& chunk, const CallInst& call) {
  chunk.compilation.explain(tr("tensor cores are imitated bit for bit, which is slow"));
  SmallVector<Value*> arguments(make_pointer_range(chunk.output.args()));
  // The scalars can only move to registers if no call sees their address.
  arguments[kScalarsIn] = arguments[kScalarsOut] = PoisonValue::get(chunk.builder.getPtrTy());
  chunk.builder.CreateCall(chunk.compilation.routines[constantOperand(call, 0)], arguments);
}

}  // namespace

CallInst* callService(LaneBuilder& builder, StringRef symbol, Type* result,
                      ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  Module& module = *builder.GetInsertBlock()->getModule();
  CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(symbol, FunctionType::get(result, types, false)), arguments);
  // A fault's line is found from the return address.
  call->addFnAttr(Attribute::NoMerge);
  return call;
}

void emitCall(Chunk& chunk, CallInst& call, Mask mask) {
  if (lower::isWarpService(&call)) return emitWarpService(chunk, call, mask);
  if (lower::isService(&call)) return emitService(chunk, call, mask);
  const auto marker = markerOf(&call);
  if (!marker) {
    throw InternalError("thread IR calls " + call.getCalledOperand()->getName().str());
  }
  if (marker == Marker::Routine) return emitRoutineCall(chunk, call);
  if (Value* value = launchValue(chunk, call, *marker)) return chunk.values.define(&call, {value});
  emitWarpOperation(chunk, call, *marker, mask);
}

}  // namespace lockstep::simd
