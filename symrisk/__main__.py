import sys

from symrisk.cli import main

if __name__ == "__main__":
    sys.exit(main())
