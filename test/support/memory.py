import ctypes
import gc

import psutil


def memory_in_use():
    """Resident bytes, less those that are free. The C library keeps up to 15 MB of these."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss
