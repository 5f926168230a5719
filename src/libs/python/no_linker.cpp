// lib64/clients/libnvJitLink.so.13 is empty. NVIDIA's library of that name makes machine code, and
// clients that find it without its calls link PTX through the driver instead.
