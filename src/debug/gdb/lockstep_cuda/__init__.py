"""CUDA's threads for gdb. src/debug/session.h describes the other side."""
