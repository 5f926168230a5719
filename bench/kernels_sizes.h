#pragma once

#define BLOCK 256
#define TILE 16
#define TDIM 32
#define TROWS 8
#define BINS 256
