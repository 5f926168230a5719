// An alias has only the name of one of NVIDIA's libraries, and depends on ours if there is one.
