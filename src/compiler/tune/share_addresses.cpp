// A GPU's load takes a register and a constant offset. LLVM computes a stencil's `a[y * w + x + 1]`
// in 32 bits and then widens it, so each neighbour costs an addition, a multiplication and a pair
// of registers. Where no addition can wrap, the constant may be added last instead.
//
// That pays only for taps under tests of their own, whose loads would otherwise wait in a row.
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {
namespace {

using namespace PatternMatch;

constexpr unsigned kDeepestOffset = 4, kFewestGuardedTaps = 3;

/// The element `array[terms... + constant]`, summed as whole numbers.
struct Element {
  GetElementPtrInst* address;
  std::vector<Value*> terms;
  int64_t constant = 0;

  void add(Value* value, unsigned depth) {
    Value *left = nullptr, *right = nullptr;
    if (const auto* number = dyn_cast<ConstantInt>(value)) {
      constant += number->getSExtValue();
    } else if (depth < kDeepestOffset &&
               match(value, m_NSWAddLike(m_Value(left), m_Value(right)))) {
      add(left, depth + 1);
      add(right, depth + 1);
    } else {
      terms.push_back(value);
    }
  }
};

std::optional<Element> elementAt(Instruction& instruction) {
  auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  Value* index = nullptr;
  if (address == nullptr || address->getNumIndices() != 1 ||
      !all_of(address->users(), IsaPred<LoadInst>) ||
      !match(address->getOperand(1), m_SExtLike(m_Value(index))) ||
      !index->getType()->isIntegerTy(32)) {
    return std::nullopt;
  }
  Element element{address};
  element.add(index, 0);
  return element;
}

void share(ArrayRef<Element> neighbours, const DominatorTree& dominators) {
  const Element& first = neighbours.front();
  Instruction* place = first.address;
  for (const Element& element : neighbours) {
    place = dominators.findNearestCommonDominator(place, element.address);
  }
  IRBuilder<> builder(place);
  Type* type = first.address->getSourceElementType();
  Value* shared = first.address->getPointerOperand();
  for (Value* term : first.terms) {
    shared = builder.CreateGEP(type, shared, builder.CreateSExt(term, builder.getInt64Ty()));
  }
  for (const Element& element : neighbours) {
    builder.SetInsertPoint(element.address);
    element.address->replaceAllUsesWith(builder.CreateConstGEP1_64(type, shared, element.constant));
  }
}

}  // namespace

void shareAddresses(Function& function) {
  using Key = std::tuple<Value*, Type*, std::vector<Value*>>;
  MapVector<Key, SmallVector<Element>, std::map<Key, unsigned>> groups;
  for (Instruction& instruction : instructions(function)) {
    const std::optional<Element> element = elementAt(instruction);
    if (!element) continue;
    std::vector<Value*> terms = element->terms;
    sort(terms);
    groups[{element->address->getPointerOperand(), element->address->getSourceElementType(), terms}]
        .push_back(*element);
  }
  groups.remove_if([](const auto& group) {
    SmallPtrSet<BasicBlock*, 8> blocks;
    for (const Element& element : group.second) blocks.insert(element.address->getParent());
    return blocks.size() < kFewestGuardedTaps ||
           all_equal(map_range(group.second, [](const Element& one) { return one.constant; }));
  });
  if (groups.empty()) return;
  const DominatorTree dominators(function);
  for (const auto& [key, neighbours] : groups) share(neighbours, dominators);
}

}  // namespace lockstep::tune
