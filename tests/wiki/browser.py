"""Headless Chromium, on files and with a profile of its own."""

import os
import shutil
import subprocess
import tempfile

from tests.machines import REAL_ENVIRONMENT

CHROMIUM = shutil.which("chromium", path=REAL_ENVIRONMENT["PATH"])
_QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def browse(url, *options):
    """The page's DOM once its scripts have run."""
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, "--headless", *_QUIET.split(), *as_root, f"--user-data-dir={profile}"]
        command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom", *options, url]
        env = {"PATH": REAL_ENVIRONMENT["PATH"], "HOME": profile}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120).stdout
