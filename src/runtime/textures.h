// Texture and surface objects, whose descriptions differ between the two APIs.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

CUDA_RESOURCE_DESC driverResource(const cudaResourceDesc* resource);

void createTexture(CUtexObject* texture, const cudaResourceDesc* resource,
                   const cudaTextureDesc* sampling, const CUDA_RESOURCE_VIEW_DESC* view);
void getTextureResource(cudaResourceDesc* resource, CUtexObject texture);
void getTextureSampling(cudaTextureDesc* sampling, CUtexObject texture);
void getSurfaceResource(cudaResourceDesc* resource, CUsurfObject surface);

}  // namespace lockstep::runtime
