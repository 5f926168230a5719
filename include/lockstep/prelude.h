// What the compiler includes before the first line of every .cu file.
#ifndef LOCKSTEP_PRELUDE_H
#define LOCKSTEP_PRELUDE_H

#include <cuda_runtime.h>

// Programs use these without including them, since nvcc's own headers do.
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <initializer_list>
#include <new>
#include <type_traits>

#include "lockstep/cccl_settings.h"
#include "lockstep/repairs.h"

#endif
