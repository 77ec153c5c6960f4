"""The gopinn command. It is apart from the package gopinn, so that it starts without importing NumPy."""

import os
import subprocess
import sys
from pathlib import Path

BINARY = Path(__file__).with_name("gopinn.exe" if os.name == "nt" else "gopinn")


def main() -> int:
    """Run the command with this process's arguments."""
    arguments = [str(BINARY), *sys.argv[1:]]
    if os.name == "nt":  # There exec does not wait for the new program.
        return subprocess.call(arguments)
    os.execv(BINARY, arguments)
