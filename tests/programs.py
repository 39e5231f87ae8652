import os
import shutil

import pytest


def require_program(*names, install, path=None):
    """The first of these programs that is installed. With none, the test skips, or in CI fails."""
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    message = f"{names[0]} is not installed; to get it: {install}"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
