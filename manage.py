#!/usr/bin/env python
from babelsite.cli import main

if __name__ == "__main__":
    main()
