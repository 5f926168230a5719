#include "device/units/texture.h"

namespace lockstep::device {

namespace {

abi::TextureView viewOf(const Texture& texture) {
  using abi::TexelType;
  const Image& image = texture.levels.front();
  const bool isByte = texture.format.type == CU_AD_FORMAT_UNSIGNED_INT8;
  if (texture.isSurface || texture.levels.size() != 1 || texture.hasFlag(CU_TRSF_SRGB) ||
      image.placement.rowPitch * image.height > INT32_MAX ||
      (!isByte && texture.format.channelBytes() != 4))
    return {};
  const abi::TextureKind kind = {
      !isByte                 ? TexelType::Word
      : texture.readsFloats() ? TexelType::UnitByte
                              : TexelType::Byte,
      texture.format.channels,
      texture.sampling.filterMode == CU_TR_FILTER_MODE_LINEAR && texture.readsFloats()};
  const bool isNormalised = texture.hasFlag(CU_TRSF_NORMALIZED_COORDINATES);
  return {reinterpret_cast<uint64_t>(image.placement.start),
          kind.number(),
          image.width,
          image.height,
          static_cast<uint32_t>(image.placement.rowPitch),
          {isNormalised ? image.width : 1, isNormalised ? image.height : 1}};
}

}  // namespace

uint32_t TexelFormat::channelBytes() const {
  switch (type) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
  }
  return 0;
}

uint64_t TextureTable::add(Texture texture) {
  if (slots_ == nullptr) {
    auto pages = Reservation::make(kCapacity * (sizeof *slots_ + sizeof *views_));
    if (!pages || !openPages(pages->range())) throw std::bad_alloc();
    pages_ = std::move(*pages);
    slots_ = reinterpret_cast<std::atomic<const Texture*>*>(pages_.range().begin);
    views_ = reinterpret_cast<abi::TextureView*>(slots_ + kCapacity);
    end_ = 1;  // No texture has the handle 0.
  }
  if (vacant_.empty()) {
    if (end_ == kCapacity) throw std::bad_alloc();
    vacant_.push_back(end_++);
  }
  const uint64_t handle = vacant_.back();
  views_[handle] = viewOf(texture);
  if (views_[handle].width != 0) kinds_ |= 1U << views_[handle].kind;
  slots_[handle] = new Texture(std::move(texture));
  vacant_.pop_back();
  return handle;
}

void TextureTable::remove(uint64_t handle) {
  if (find(handle) == nullptr) return;
  vacant_.push_back(handle);
  views_[handle] = {};
  delete slots_[handle].exchange(nullptr);
}

void TextureTable::removeAllOf(const Context& context) {
  for (uint64_t handle = 1; handle < end_; ++handle) {
    if (const Texture* texture = find(handle); texture != nullptr && texture->context == &context)
      remove(handle);
  }
}

}  // namespace lockstep::device
