/* Programs name this header. What they want from it comes with the runtime. */
#include "cuda_runtime.h"
