// The verbs of `lockstep`. Each takes the arguments after its name and gives the exit status.
#pragma once

#include "support/text.h"

namespace lockstep::cli {

class Grader;

/// Also what runs under the name `nvcc`.
int cc(const Strings& arguments);

int run(const Strings& arguments);
/// The same, for a command that has taken the grader's flags itself.
int runGraded(const Strings& arguments, const Grader& grader);

int check(const Strings& arguments);

int profile(const Strings& arguments);

int debug(const Strings& arguments);

/// What runs under the name `cuda-gdb`.
int cudaGdb(const Strings& arguments);

int doctor(const Strings& arguments);

int cache(const Strings& arguments);

int env(const Strings& arguments);
int linkCuda(const Strings& arguments);
int installCccl(const Strings& arguments);

int completion(const Strings& arguments);

/// What the completion scripts call, with "--" and the words so far.
int complete(const Strings& arguments);

/// What the build calls, to put the man pages and the completion scripts into share/.
int writeManuals(const Strings& arguments);

}  // namespace lockstep::cli
