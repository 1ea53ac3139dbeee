"""How the workbench feels: frames a second, and the delay from a click to its answer.

Run it with `make bench-ui`. The browser and the server share the machine, as they do for a user.
"""

import re
import statistics
import tempfile
import time

from playwright.sync_api import sync_playwright
from workbench import QUIET, Server, User, browser_path

SECONDS, CLICKS = 4, 60

# Counts paintings of the canvas, and changes to one of the pictures.
COUNT = """async ([selector, seconds]) => {
  let painted = 0, changed = 0;
  const pens = CanvasRenderingContext2D.prototype, reset = pens.resetTransform;
  pens.resetTransform = function () { painted++; reset.call(this); };
  const watcher = new MutationObserver(() => changed++);
  const everything = { subtree: true, attributes: true, childList: true };
  watcher.observe(document.querySelector(selector), everything);
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  watcher.disconnect();
  pens.resetTransform = reset;
  return [painted / seconds, changed / seconds];
}"""

# From a click to the first frame after the answer is in the page, in ms.
DELAY = """([button, answer]) => new Promise((done) => {
  const began = performance.now(), watched = document.querySelector(answer);
  const watcher = new MutationObserver(() => {
    watcher.disconnect();
    requestAnimationFrame(() => done(performance.now() - began));
  });
  watcher.observe(watched, { subtree: true, attributes: true, childList: true });
  document.querySelector(button).dispatchEvent(new MouseEvent("click"));
})"""


def delays(user: User, title: str, button: str, answer: str) -> None:
    found = []
    for _click in range(CLICKS):
        found.append(user.page.evaluate(DELAY, [button, answer]))
        time.sleep(0.03)
    print(f"{title}: median {statistics.median(found):.0f} ms, worst {max(found):.0f} ms")


def driving(user: User, title: str) -> None:
    def steps() -> int:
        return int(re.sub(r"\D", "", user.page.locator(".position .strong").inner_text()))

    first, began = steps(), time.monotonic()
    painted, changed = user.page.evaluate(COUNT, [".timeline", SECONDS])
    rate = (steps() - first) / (time.monotonic() - began)
    print(f"{title}: world {painted:.0f} frames/s, panels {changed:.0f}, {rate:,.0f} steps/s")


def measure(robot: User, networks: User) -> None:
    pad = ".pixels button", ".verdict-line"
    networks.tab("Digit pad")
    networks.sees("It reads")
    delays(networks, "digit pad", *pad)
    networks.open("Open", "3x5 pictures")
    networks.type("Sweeps", "1e12")
    networks.press("Train")
    networks.sees("RMS error")
    changed = networks.page.evaluate(COUNT, [".panel:not(.hidden) .picture", SECONDS])[1]
    print(f"training flat out: the curve and the weights change {changed:.0f} times/s")
    networks.tab("Digit pad")
    networks.sees("It reads")
    delays(networks, "digit pad, while training", pad[0], ".pixels")
    networks.press("Stop")

    robot.page.bring_to_front()
    robot.tab("Rewind and fix")
    robot.page.get_by_text("Rewind when stuck").click()
    robot.tab("Teach")
    robot.choose("World", "Arena")
    robot.press("Run")
    driving(robot, "60 steps/s")
    robot.page.locator(".q-slider[tabindex], .q-slider [tabindex]").first.press("PageUp")
    robot.sees("flat out")
    driving(robot, "flat out")
    robot.choose("Robots", "12")
    driving(robot, "flat out, 12 robots")
    networks.page.bring_to_front()
    delays(networks, "digit pad, beside that tab", *pad)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder)
        try:
            browser = playwright.chromium.launch(executable_path=browser_path(), args=QUIET)
            context = browser.new_context(viewport={"width": 1366, "height": 768}, locale="en")
            measure(User(context, server), User(context, server, "networks"))
        finally:
            server.stop()


if __name__ == "__main__":
    main()
