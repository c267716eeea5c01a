"""The `cahr` command. It lies outside the package, whose import of NumPy would take longer than most commands."""

import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    package = find_spec("cahr")
    native = package and PathFinder.find_spec("cahr._native", package.submodule_search_locations)
    if native is None or native.loader is None:
        raise ModuleNotFoundError("cahr's compiled module is missing; install the package again")
    # Python's handler would hold Ctrl-C back until the command has finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    module = module_from_spec(native)
    native.loader.exec_module(module)
    status: int = module.command(sys.argv)
    return status
