"""`python -m cahr` is the `cahr` command, for where pip's scripts are not on the PATH."""

from _cahr_command import main

if __name__ == "__main__":
    raise SystemExit(main())
