#pragma once

#include "lockstep/keywords.h"
