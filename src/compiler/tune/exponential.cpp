// The math library's expf is a polynomial, which suits SIMD lanes. A GPU has an instruction for
// 2^x, with which expf takes 9 instructions in place of 21 and stays within CUDA's bound of 2 ulp.
#include <llvm/IR/IntrinsicsNVPTX.h>

#include <numbers>

#include "compiler/tune/ir.h"
#include "compiler/tune/passes.h"

namespace lockstep::tune {

void useHardwareExponential(Module& module) {
  Function* exponential = module.getFunction("_ZN10__lockstep4math3expEf");
  if (exponential == nullptr || exponential->isDeclaration()) return;
  const GlobalValue::LinkageTypes linkage = exponential->getLinkage();
  exponential->deleteBody();
  exponential->setLinkage(linkage);

  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", exponential));
  const auto number = [&](double value) { return ConstantFP::get(builder.getFloatTy(), value); };
  constexpr double kHigh = static_cast<float>(std::numbers::log2e);
  constexpr double kLow = std::numbers::log2e - kHigh;
  // Adding this leaves the nearest integer in the last bits, biased as an exponent is.
  constexpr double kShifter = 0x1.8p23 + 127;

  // e^x = 2^n 2^f. Where 2^n would not be normal, f takes the excess, and so also x's NaN.
  Value* x = exponential->getArg(0);
  Value* shifted = builder.CreateFMA(x, number(kHigh), number(kShifter));
  shifted = builder.CreateMaxNum(shifted, number(kShifter - 126));
  shifted = builder.CreateMinNum(shifted, number(kShifter + 127));
  Value* minusN = builder.CreateFSub(number(kShifter), shifted);
  Value* f = builder.CreateFMA(x, number(kLow), builder.CreateFMA(x, number(kHigh), minusN));
  Value* power = builder.CreateShl(builder.CreateBitCast(shifted, builder.getInt32Ty()), 23);
  builder.CreateRet(
      builder.CreateFMul(builder.CreateUnaryIntrinsic(Intrinsic::nvvm_ex2_approx_ftz, f),
                         builder.CreateBitCast(power, builder.getFloatTy())));
}

}  // namespace lockstep::tune
