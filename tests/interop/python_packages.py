"""Python packages that only these tests need. They are installed under .env-interop/."""

import hashlib
import importlib
import subprocess
import sys

from real_hive import TOOLS


def import_from(requirements, module, *pip_flags):
    """Installs the file of requirements on first use. A package that .env has takes precedence."""
    folder = TOOLS / "python" / hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]
    if not (folder / ".installed").exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade"]
        subprocess.run([*pip, *pip_flags, "--target", folder, "-r", requirements], check=True)
        (folder / ".installed").touch()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return importlib.import_module(module)
