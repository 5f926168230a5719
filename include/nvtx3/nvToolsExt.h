/* NVTX: names, marks and ranges for a profiler. Each call does what NVTX does when no profiler is
   attached, which is nothing, so there is no library to link. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_SUCCESS 0
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomainRegistration_st* nvtxDomainHandle_t;
typedef struct nvtxStringRegistration_st* nvtxStringHandle_t;

typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;

typedef enum nvtxMessageType_t {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;

typedef enum nvtxPayloadType_t {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef union nvtxMessageValue_t {
  const char* ascii;
  const wchar_t* unicode;
  nvtxStringHandle_t registered;
} nvtxMessageValue_t;

typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  nvtxMessageValue_t message;
} nvtxEventAttributes_t;

#define LOCKSTEP_NVTX(Result, name, value, ...) \
  static __inline__ Result name(__VA_ARGS__) { return value; }

/* A call whose last argument is text has a narrow and a wide form. The macro's last arguments are
   the parameters that come before the text, and a final comma. */
#define LOCKSTEP_NVTX_TEXT(Result, name, value, ...)                  \
  LOCKSTEP_NVTX(Result, name##A, value, __VA_ARGS__ const char* text) \
  LOCKSTEP_NVTX(Result, name##W, value, __VA_ARGS__ const wchar_t* text)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
LOCKSTEP_NVTX(void, nvtxInitialize, , const void* reserved)
LOCKSTEP_NVTX_TEXT(void, nvtxMark, , )
LOCKSTEP_NVTX(void, nvtxMarkEx, , const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX_TEXT(nvtxRangeId_t, nvtxRangeStart, 0, )
LOCKSTEP_NVTX(nvtxRangeId_t, nvtxRangeStartEx, 0, const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX(void, nvtxRangeEnd, , nvtxRangeId_t range)
LOCKSTEP_NVTX_TEXT(int, nvtxRangePush, NVTX_NO_PUSH_POP_TRACKING, )
LOCKSTEP_NVTX(int, nvtxRangePushEx, NVTX_NO_PUSH_POP_TRACKING, const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX(int, nvtxRangePop, NVTX_NO_PUSH_POP_TRACKING, void)
LOCKSTEP_NVTX_TEXT(void, nvtxNameCategory, , uint32_t category,)
LOCKSTEP_NVTX_TEXT(void, nvtxNameOsThread, , uint32_t thread,)

LOCKSTEP_NVTX_TEXT(nvtxDomainHandle_t, nvtxDomainCreate, NULL, )
LOCKSTEP_NVTX(void, nvtxDomainDestroy, , nvtxDomainHandle_t domain)
LOCKSTEP_NVTX_TEXT(nvtxStringHandle_t, nvtxDomainRegisterString, NULL, nvtxDomainHandle_t domain,)
LOCKSTEP_NVTX_TEXT(void, nvtxDomainNameCategory, , nvtxDomainHandle_t domain, uint32_t category,)
LOCKSTEP_NVTX(void, nvtxDomainMarkEx, ,
    nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX(nvtxRangeId_t, nvtxDomainRangeStartEx, 0,
    nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX(void, nvtxDomainRangeEnd, , nvtxDomainHandle_t domain, nvtxRangeId_t range)
LOCKSTEP_NVTX(int, nvtxDomainRangePushEx, NVTX_NO_PUSH_POP_TRACKING,
    nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event)
LOCKSTEP_NVTX(int, nvtxDomainRangePop, NVTX_NO_PUSH_POP_TRACKING, nvtxDomainHandle_t domain)
/* clang-format on */
#pragma GCC diagnostic pop

#define nvtxMark nvtxMarkA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxRangePush nvtxRangePushA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
#define nvtxDomainNameCategory nvtxDomainNameCategoryA
