"""The toolkit's own files, as Python reaches them."""

import ctypes
import os
from pathlib import Path

TOOLKIT = Path(os.path.abspath(__file__)).parents[4]
LIBRARIES = TOOLKIT / "lib64/clients"
IS_CHECK = os.environ.get("LOCKSTEP_OBSERVER") == "check"

bindings = ctypes.CDLL(str(LIBRARIES / "liblockstep-bindings.so"))
bindings.lockstepTranslate.restype = ctypes.c_char_p


def tr(text: str, *values: object) -> str:
    translated: bytes = bindings.lockstepTranslate(text.encode())
    return translated.decode().format(*values)
