#include "jit/lower/instructions/plain_fetch.h"

#include <span>

#include "abi/services.h"
#include "abi/texture.h"
#include "jit/lower/thread_ir.h"

namespace lockstep::lower {
namespace {

using abi::TexelType;
using abi::TextureKind;
using abi::TextureView;

/// Each lengthens every fetch of the kernel.
constexpr size_t kMostKinds = 3;
constexpr int kWeightBits = 8, kWeightOne = 1 << kWeightBits;

class PlainFetcher {
 public:
  PlainFetcher(Emitter& e, const PlainFetch& fetch)
      : e_(e),
        fetch_(fetch),
        view_(e.marker(Marker::TextureViews).asUnsigned() +
              select(fetch.handle < abi::kTextureHandles, fetch.handle, 0) * sizeof(TextureView)) {
    for (unsigned i = 0; i < 4; ++i) results_.emplace_back(e.word(0));
  }

  std::vector<Expr> run(std::span<const TextureKind> kinds) {
    tryKinds(kinds);
    return {results_[0].get(), results_[1].get(), results_[2].get(), results_[3].get()};
  }

 private:
  bool hasIntegers() const { return (fetch_.mode & abi::kIntegerCoordinates) != 0; }
  bool isPlane() const { return (fetch_.mode & abi::kGeometryMask) != 0; }

  /// Nothing that a kernel reads through a texture may change while it runs.
  Address constantAt(const Expr& host, unsigned alignment) const {
    return {ptx::Space::Const, (host - e_.marker(Marker::StorageOffset)) & -int64_t{alignment}};
  }
  Expr field(size_t offset, Type type = Type::U32) const {
    return e_.load({constantAt(view_, sizeof(uint64_t)) + offset, type})[0];
  }

  void tryKinds(std::span<const TextureKind> kinds) {
    if (kinds.empty()) {
      for (unsigned i = 0; i < fetch_.channels; ++i) {
        results_[i].set(e_.service("textureChannel", Type::U32,
                                   {fetch_.handle, fetch_.mode, fetch_.x, fetch_.y, i}));
      }
      return;
    }
    const TextureKind kind = kinds.front();
    // Integer coordinates are never filtered.
    const uint32_t ignored = hasIntegers() ? 1 : 0;
    const Expr matches =
        (field(offsetof(TextureView, kind)) | ignored) == (kind.number() | ignored);
    const auto others = [&] { tryKinds(kinds.subspan(1)); };
    const Axis x = locate(0, kind, select(matches, field(offsetof(TextureView, width)), 0));
    const Axis y = isPlane() ? locate(1, kind, field(offsetof(TextureView, height)))
                             : Axis{x.isInside, e_.word(0), e_.word(0)};
    e_.usually(x.isInside & y.isInside, [&] { read(kind, x, y); }, others);
  }

  struct Axis {
    Expr isInside, index, fraction;
  };
  Axis locate(unsigned axis, TextureKind kind, const Expr& size) const {
    const Expr& coordinate = axis == 0 ? fetch_.x : fetch_.y;
    if (hasIntegers()) return {coordinate.asUnsigned() < size, coordinate.asUnsigned(), e_.word(0)};
    const Expr scale = field(offsetof(TextureView, scale) + 4 * axis).toFloat(64);
    Expr place = coordinate.asFloat().to(64) * scale, end = size.toFloat(64);
    if (kind.isFiltered) {
      place = (place - 0.5) * kWeightOne + 0.5;
      end = (end - 1) * kWeightOne;
    }
    const Expr isInside = (place >= 0) & (place < end);
    const Expr whole = select(isInside, place, 0).toInteger(32, true).asUnsigned();
    if (!kind.isFiltered) return {isInside, whole, e_.word(0)};
    return {isInside, whole >> kWeightBits, whole & (kWeightOne - 1)};
  }

  Expr channelAt(TextureKind kind, const Expr& x, const Expr& y, unsigned channel) const {
    const unsigned bytes = kind.type == TexelType::Word ? 4 : 1;
    const Address start = constantAt(field(offsetof(TextureView, start), Type::U64), bytes);
    Expr element = x * kind.channels + channel;
    if (isPlane()) element = element + y * (field(offsetof(TextureView, rowBytes)) / bytes);
    const Expr raw =
        e_.load({start + element.to(64) * bytes, bytes == 4 ? Type::U32 : Type::U8})[0].to(32);
    return kind.type == TexelType::UnitByte ? (raw.toFloat(32) / UINT8_MAX).asUnsigned() : raw;
  }

  Expr filtered(TextureKind kind, const Axis& x, const Axis& y, unsigned channel) const {
    const auto share = [](const Expr& whole, const Expr& part) {
      return (whole * part + kWeightOne / 2) >> kWeightBits;
    };
    const Expr right = x.fraction, left = right.like(kWeightOne) - right;
    const Expr first = share(left, left.like(kWeightOne) - y.fraction),
               last = share(right, y.fraction);
    const Expr weights[] = {first, right - last, left - first, last};
    Expr sum = e_.constant(Type::F64, 0);
    for (unsigned corner = 0; corner < 4; ++corner) {
      const Expr& weight = weights[corner];
      const Expr colour = channelAt(kind, x.index + corner % 2, y.index + corner / 2, channel);
      sum = select(weight != 0, sum + weight.asSigned().toFloat(64) * colour.asFloat().to(64), sum);
    }
    sum = sum * (1.0 / kWeightOne);
    if (kind.type == TexelType::Word) return sum.to(32).asUnsigned();
    return (floor(sum * UINT16_MAX + 0.5).to(32) / UINT16_MAX).asUnsigned();
  }

  void read(TextureKind kind, const Axis& x, const Axis& y) {
    for (unsigned i = 0; i < fetch_.channels; ++i) {
      results_[i].set(kind.isFiltered && !hasIntegers() ? filtered(kind, x, y, i)
                                                        : channelAt(kind, x.index, y.index, i));
    }
  }

  Emitter& e_;
  const PlainFetch& fetch_;
  Expr view_;
  std::vector<Slot> results_;
};

}  // namespace

std::vector<Expr> fetchPlainly(Emitter& e, const PlainFetch& fetch) {
  const uint32_t geometry = fetch.mode & ~abi::kIntegerCoordinates;
  if (geometry > static_cast<uint32_t>(abi::Geometry::Plane)) return {};
  const bool filtersLine = fetch.mode == static_cast<uint32_t>(abi::Geometry::Line);

  std::vector<TextureKind> kinds;
  for (uint32_t number = 0; number < TextureKind::kCount && kinds.size() < kMostKinds; ++number) {
    const TextureKind kind = TextureKind::numbered(number);
    const bool givesFloats = kind.type == TexelType::UnitByte || kind.isFiltered;
    const bool fitsResult = e.type() == Type::F32 ? kind.type != TexelType::Byte : !givesFloats;
    if ((e.program().variant.textureKinds >> number & 1) != 0 && kind.channels >= fetch.channels &&
        fitsResult && !(kind.isFiltered && filtersLine))
      kinds.push_back(kind);
  }
  return kinds.empty() ? std::vector<Expr>() : PlainFetcher(e, fetch).run(kinds);
}

}  // namespace lockstep::lower
