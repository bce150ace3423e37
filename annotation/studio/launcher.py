"""Runs Label Studio, in its own environment, until standard input closes.

The system closes that pipe however Parakh ends, even by `kill -9`, so no server is ever left behind.
"""

import os
from importlib import import_module
from threading import Thread


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    Thread(target=_exit_with_parent, daemon=True).start()
    import_module("label_studio.server").main()
