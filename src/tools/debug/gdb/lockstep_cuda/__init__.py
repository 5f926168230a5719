"""CUDA's threads for gdb. src/tools/debug/session.h describes the other side."""
