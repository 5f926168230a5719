#pragma once
#define __DEVICE_TYPES_H__

typedef enum cudaRoundMode {
  cudaRoundNearest,
  cudaRoundZero,
  cudaRoundPosInf,
  cudaRoundMinInf
} cudaRoundMode;
