"""Take the picture of the explorer that the README shows. It needs Playwright and Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

PICTURE = Path(__file__).parents[1] / "docs" / "pictures" / "explorer.png"
SCREEN = "#name=battle-of-the-sexes&start=0.25,0.75,0.9,0.1"


def photograph(address: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1860, "height": 810})
        page.goto(address + SCREEN)
        page.locator("#people .picture svg").first.wait_for()
        page.locator("#stop").wait_for(state="hidden")
        page.screenshot(path=PICTURE, animations="disabled")


if __name__ == "__main__":
    command = [sys.executable, "-m", "ludens", "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            photograph(server.stdout.readline().split()[-1])
        finally:
            server.terminate()
