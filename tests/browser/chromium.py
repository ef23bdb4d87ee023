"""Finds a Chromium that starts. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

from playwright.sync_api import Error, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome"]
ARGUMENTS = ["--disable-gpu", "--disable-quic"]
MISSING = (
    "The browser tests need Chromium, and none that starts was found.\n"
    f"Put one of {', '.join(NAMES)} on the PATH, or run `.venv/bin/playwright install --with-deps chromium`."
)


def find() -> str | None:
    """One on the PATH, else Playwright's own. Each is tried, as it may lack libraries or be only a snap's stub."""
    with sync_playwright() as playwright:
        for path in filter(None, map(shutil.which, [*NAMES, playwright.chromium.executable_path])):
            try:
                playwright.chromium.launch(executable_path=path, args=ARGUMENTS).close()
            except Error as error:
                print(f"{path} does not start: {error.message}", file=sys.stderr)
            else:
                return path
    return None


def installers() -> Iterator[list[list[str]]]:
    yield [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield [["apt-get", "update", "-qq"], ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "chromium"]]


def ensure() -> str:
    path, untried = find(), installers()
    while path is None:
        commands = next(untried, None)
        if commands is None:
            sys.exit(MISSING)
        for command in commands:
            print("Getting Chromium:", *command, flush=True)
            subprocess.run(command, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"}, check=False)
        path = find()
    return path


if __name__ == "__main__":
    print("Browser tests use", ensure())
