"""Starts CUDA on the first visible GPU, and prints the status. It is a program of its own, as the driver may hang."""

import ctypes


def start() -> int:
    library = ctypes.CDLL("libcuda.so.1")  # its functions return 0 for success
    device = ctypes.c_int()
    context = ctypes.c_void_p()
    status: int = library.cuInit(0)
    if status == 0:
        status = library.cuDeviceGet(ctypes.byref(device), 0)
    if status == 0:
        status = library.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
    return status


if __name__ == "__main__":
    print(start())
