// Questions about devices, and their flags.
#pragma once

#include "runtime/context.h"

namespace lockstep::runtime {

void getDriverVersion(int* version);
void getRuntimeVersion(int* version);
void countDevices(int* count);
void getDevice(int* device);
void getStreamDevice(CUstream stream, int* device);
void chooseDevice(int* device, const cudaDeviceProp* wanted);

int attributeOf(int device, cudaDeviceAttr attribute);
void getAttribute(int* value, cudaDeviceAttr attribute, int device);
void getProperties(cudaDeviceProp* properties, int device);

void setDeviceFlags(int device, unsigned flags);
void getDeviceFlags(unsigned* flags);

/// Creates the device's primary context, without making it current.
void initDevice(int device, unsigned deviceFlags, unsigned flags);

}  // namespace lockstep::runtime
