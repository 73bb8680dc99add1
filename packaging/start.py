"""Set up what is missing and open Holdfast. Other arguments go to the `holdfast` command.

No engine for local models is installed until it is asked for. `--with-gguf` asks for llama.cpp.
"""

import os
import subprocess
import sys

import environment


def main() -> int:
    arguments = [each for each in sys.argv[1:] if each != "--with-gguf"]
    if not arguments and not environment.install_system(environment.missing_qt_packages()):
        return 1
    if not environment.install([]):
        return 1
    holdfast = [str(environment.PYTHON), "-m", "studio"]
    if "--with-gguf" in sys.argv:
        # It says what went wrong, and everything else works without it.
        subprocess.call([*holdfast, "models", "setup", "gguf"], stdout=sys.stderr)
    command = [*holdfast, *arguments]
    if os.name != "nt":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
